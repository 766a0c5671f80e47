use std::path::Path;

use irloom::{Asset, Context};

use crate::story::common::language::{Language, Mistake, messages};

messages! {
    OLD_WORD_FILE "input-old-format"
        "{0} is in the old binary .doc format; open it, choose Save As and save it as .docx"
        "{0} 是旧的二进制 .doc 格式；请打开它，选择“另存为”，保存为 .docx"
        "{0} 是舊的二進位 .doc 格式；請打開它，選擇「另存新檔」，儲存為 .docx";
    ENCRYPTED "input-encrypted"
        "{0} is protected by a password; open it and save a copy without one"
        "{0} 有密码保护；请打开它，另存一份不带密码的副本"
        "{0} 有密碼保護；請打開它，另存一份不帶密碼的副本";
    DAMAGED "input-damaged"
        "{0} is damaged, or is not a {1} file ({2}); open it in your word processor and save it again as {1}"
        "{0} 已损坏，或者不是 {1} 文件（{2}）；请用文字处理软件打开它，重新保存为 {1}"
        "{0} 已損壞，或者不是 {1} 檔案（{2}）；請用文書處理軟體打開它，重新儲存為 {1}";
    UNMERGED "input-unmerged"
        "{0} holds an inserted file that is not yet part of its text; open it in Word and save it again"
        "{0} 含有尚未并入正文的插入文件；请用 Word 打开它，重新保存"
        "{0} 含有尚未併入內文的插入檔案；請用 Word 打開它，重新儲存";
    FONT_SYMBOL "input-symbol"
        "a symbol from the font {0} is left out, since only that font can draw it; type it as an ordinary character"
        "已略去 {0} 字体中的一个符号，因为只有该字体能显示它；请改用普通字符输入"
        "已略去 {0} 字型中的一個符號，因為只有該字型能顯示它；請改用普通字元輸入";
    EMBEDDED_OBJECT "input-object"
        "a chart or another embedded object is left out; paste it as a picture"
        "已略去一个图表或其他内嵌对象；请把它粘贴为图片" "已略去一個圖表或其他內嵌物件；請把它貼上為圖片";
    LOCK_FILE "input-lock-file"
        "{0} is the lock file that Word keeps beside an open document; name the document itself, without “~$”"
        "{0} 是 Word 为已打开的文档生成的锁定文件；请指定文档本身（名字不带“~$”）"
        "{0} 是 Word 為已打開的文件產生的鎖定檔；請指定文件本身（名字不帶「~$」）";
    TOO_LARGE "input-limit"
        "{0} unpacks to more than the limit of {1}; split it, or keep its pictures in separate files"
        "{0} 解压后超过了上限（{1}）；请拆分文档，或把图片放在单独的文件里"
        "{0} 解壓後超過了上限（{1}）；請拆分文件，或把圖片放在單獨的檔案裡";
    TOO_DEEP "input-limit"
        "{0} nests deeper than the limit of {1} levels"
        "{0} 的嵌套超过了 {1} 层的上限"
        "{0} 的嵌套超過了 {1} 層的上限";
    NOT_TEXT "input-not-text"
        "{0} is not a text file; give it its real extension, such as .docx, or save it as plain text"
        "{0} 不是文本文件；请改回它真正的扩展名（如 .docx），或另存为纯文本"
        "{0} 不是文字檔；請改回它真正的副檔名（如 .docx），或另存為純文字";
    ZERO_BYTE "input-not-text"
        "{0} has a NUL character at line {1}, so it is damaged, or is UTF-16 without a byte-order mark; save it again as UTF-8 text, or add --encoding utf-16le"
        "{0} 的第 {1} 行有 NUL 字符，文件已损坏，或是不带字节顺序标记的 UTF-16；请重新保存为 UTF-8 文本，或加上 --encoding utf-16le"
        "{0} 的第 {1} 行有 NUL 字元，檔案已損壞，或是不帶位元組順序標記的 UTF-16；請重新儲存為 UTF-8 文字，或加上 --encoding utf-16le";
    BAD_ENCODING "input-encoding"
        "{0} is not valid {1} at line {2}; save it as UTF-8, or name its encoding with --encoding"
        "{0} 的第 {2} 行不是有效的 {1}；请另存为 UTF-8，或用 --encoding 指定编码"
        "{0} 的第 {2} 行不是有效的 {1}；請另存為 UTF-8，或用 --encoding 指定編碼";
    UNSURE_ENCODING "input-encoding-guess"
        "{0} was read as {1}, which is a guess; if its text looks wrong, name its encoding with --encoding"
        "{0} 的编码是猜测的，按 {1} 读取；如果出现乱码，请用 --encoding 指定编码"
        "{0} 的編碼是猜測的，按 {1} 讀取；如果出現亂碼，請用 --encoding 指定編碼";
    FILE_MISSING "input-file-notfound"
        "the linked file “{0}” was not found beside the script or on a --searchpath"
        "在剧本所在的文件夹和 --searchpath 中都找不到链接的文件“{0}”"
        "在劇本所在的資料夾和 --searchpath 中都找不到連結的檔案「{0}」";
    FILE_AMBIGUOUS "input-file-ambiguous"
        "“{0}” could mean {1} or {2}; write more of its path, or its extension"
        "“{0}”可能指 {1}，也可能指 {2}；请写出它所在的文件夹或扩展名" "「{0}」可能指 {1}，也可能指 {2}；請寫出它所在的資料夾或副檔名";
    FILE_OUTSIDE "input-file-outside"
        "“{0}” is refused, as it lies outside the script's folder and the search paths; move it, or allow its folder with --searchpath"
        "“{0}”不在剧本所在的文件夹和搜索路径之内，已拒绝读取；请移动它，或用 --searchpath 允许它所在的文件夹"
        "「{0}」不在劇本所在的資料夾和搜尋路徑之內，已拒絕讀取；請移動它，或用 --searchpath 允許它所在的資料夾";
}

/// The report of a name that fits the first two of these files equally well.
pub(crate) fn ambiguity(named: &str, files: &[Asset], context: &Context, language: Language) -> Mistake {
    let mut names = [0, 1].map(|index| files[index].name(context).to_owned());
    // Below two search paths, the names may be the same.
    if names[0] == names[1] {
        names = [0, 1].map(|index| files[index].path(context).unwrap_or(Path::new("")).display().to_string());
    }
    FILE_AMBIGUOUS.with(language, &[&named, &names[0], &names[1]])
}
