use crate::story::common::language::messages;

messages! {
    MISTAKE_COUNT "renpy-mistakes"
        "mistakes in the script: {0}; the game shows each one at its place"
        "剧本中共有 {0} 处错误；游戏会在相应的位置显示它们" "劇本中共有 {0} 處錯誤；遊戲會在相應的位置顯示它們";
    BAD_FONT "renpy-font"
        "{0} cannot be read as a font; name a .ttf, .otf or .ttc file"
        "无法把 {0} 作为字体读取；请指定 .ttf、.otf 或 .ttc 文件" "無法把 {0} 作為字型讀取；請指定 .ttf、.otf 或 .ttc 檔案";
    NO_FONT "renpy-font"
        "no font on this system both covers the script and may be given away, so the game will show empty boxes; install an open font such as Noto Sans CJK, or name one with --font"
        "系统中没有既能显示剧本文字、又允许随游戏分发的字体，游戏里会出现方框；请安装思源黑体等开源字体，或用 --font 指定字体"
        "系統中沒有既能顯示劇本文字、又允許隨遊戲散布的字型，遊戲裡會出現方框；請安裝思源黑體等開源字型，或用 --font 指定字型";
    FONT_LACKS "renpy-font"
        "the font {0} lacks “{1}”, so the game will show empty boxes there; name another with --font"
        "字体 {0} 缺少“{1}”，游戏里会显示为方框；可用 --font 指定其他字体" "字型 {0} 缺少「{1}」，遊戲裡會顯示為方框；可用 --font 指定其他字型";
    FONT_UNUSED "renpy-font"
        "this project has its own gui.rpy or options.rpy, so --font is used only for placeholders"
        "该工程有自己的 gui.rpy 或 options.rpy，因此 --font 只用于占位图" "該工程有自己的 gui.rpy 或 options.rpy，因此 --font 只用於佔位圖";
    UNREADABLE "renpy-asset"
        "“{0}” cannot be read: {1}" "无法读取“{0}”：{1}" "無法讀取「{0}」：{1}";
    UNWRITABLE "renpy-write"
        "{0} cannot be written: {1}" "无法写入 {0}：{1}" "無法寫入 {0}：{1}";
    FOREIGN_FILES "renpy-overwrite"
        "nothing was written, as these files in {0} are yours or were edited since the last export: {1}; move them, or pass --overwrite to replace them"
        "没有写入任何文件，因为 {0} 中的这些文件是您自己的，或在上次导出后被修改过：{1}；请把它们移走，或加上 --overwrite 来覆盖"
        "沒有寫入任何檔案，因為 {0} 中的這些檔案是您自己的，或在上次導出後被修改過：{1}；請把它們移走，或加上 --overwrite 來覆蓋";
    EDITED_LEFTOVER "renpy-leftover"
        "{0} is no longer part of the story, but was kept because it has been edited"
        "{0} 已不属于这个故事，但因为被修改过而保留" "{0} 已不屬於這個故事，但因為被修改過而保留";
    EDITED_SCRIPT "renpy-leftover"
        "nothing was written: {0} is no longer part of the story, but has been edited, and Ren'Py would still run it; move it away, or pass --overwrite to rename it to {0}.old"
        "没有写入任何文件：{0} 已不属于这个故事，但被修改过，而 Ren'Py 仍会运行它；请把它移走，或加上 --overwrite 把它改名为 {0}.old"
        "沒有寫入任何檔案：{0} 已不屬於這個故事，但被修改過，而 Ren'Py 仍會執行它；請把它移走，或加上 --overwrite 把它改名為 {0}.old";
    LABEL_CLASH "renpy-label-clash"
        "nothing was written, as {0} also defines the label “{1}”; rename that label, or the chapter"
        "没有写入任何文件，因为 {0} 也定义了标签“{1}”；请给那个标签或这个章节改名" "沒有寫入任何檔案，因為 {0} 也定義了標籤「{1}」；請給那個標籤或這個章節改名";
    CODE_NEVER_RUNS "renpy-code-never-runs"
        "this code stands before the story, where only definitions take effect; move it into a chapter: {0}"
        "这段代码在故事开始之前，那里只有定义才会生效；请把它移到章节里：{0}" "這段程式碼在故事開始之前，那裡只有定義才會生效；請把它移到章節裡：{0}";
    LEFT_OUT "player-other-backend"
        "this is written for “{0}”, so it is left out here: {1}" "这段内容是为“{0}”写的，在这里会被略去：{1}" "這段內容是為「{0}」寫的，在這裡會被略去：{1}";
    FOREIGN_ARCHIVE "renpy-overwrite"
        "nothing was written, as {0} is not a game that vn wrote; move it, or pass --overwrite to replace it"
        "没有写入任何文件，因为 {0} 不是 vn 生成的游戏；请把它移走，或加上 --overwrite 来覆盖"
        "沒有寫入任何檔案，因為 {0} 不是 vn 生成的遊戲；請把它移走，或加上 --overwrite 來覆蓋";
    UNKNOWN_START "player-chapter"
        "there is no chapter “{0}” to start from{1}" "没有名为“{0}”的章节{1}" "沒有名為「{0}」的章節{1}";
    BAD_ANSWER "player-answer"
        "“{0}” is none of the options, which are numbered from 0 to {1}" "“{0}”不是选项的编号；编号是 0 到 {1}" "「{0}」不是選項的編號；編號是 0 到 {1}";
    ENDLESS_TRANSCRIPT "player-endless"
        "the story has gone on for {0} lines with no choice, so it is taken never to end"
        "故事已经连续演出了 {0} 句而没有任何选项，看来不会结束" "故事已經連續演出了 {0} 句而沒有任何選項，看來不會結束";
    OTHER_BACKEND "renpy-other-backend"
        "this is written for “{0}”, so a Ren'Py game leaves it out: {1}"
        "这段内容是为“{0}”写的，Ren'Py 游戏会略去它：{1}" "這段內容是為「{0}」寫的，Ren'Py 遊戲會略去它：{1}";
}
