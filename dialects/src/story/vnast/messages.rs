use crate::story::common::language::messages;

messages! {
    UNKNOWN_COMMAND "vnparser-unrecognized-command"
        "there is no command “{0}”{1}" "没有名为“{0}”的命令{1}" "沒有名為「{0}」的命令{1}";
    UNSUPPORTED "vnparser-unsupported-command"
        "“{0}” is not supported" "暂不支持“{0}”" "暫不支援「{0}」";
    MALFORMED "vnparser-cmd-match-error"
        "the arguments of {0} cannot be read; check its parentheses and commas"
        "无法理解 {0} 的参数；请检查括号和逗号" "無法理解 {0} 的參數；請檢查括號和逗號";
    MISSING_ARGUMENT "vnparser-cmd-match-error"
        "“{0}” needs a value for “{1}”" "“{0}”缺少参数“{1}”" "「{0}」缺少參數「{1}」";
    SURPLUS_ARGUMENT "vnparser-cmd-match-error"
        "“{0}” has one value too many, “{1}”; put quotes around a name with a comma, and name the other parameters"
        "“{0}”多了一个值“{1}”；带逗号的名字请加引号，其他参数请写明参数名"
        "「{0}」多了一個值「{1}」；帶逗號的名字請加引號，其他參數請寫明參數名";
    UNKNOWN_PARAMETER "vnparser-cmd-match-error"
        "“{0}” has no parameter “{1}”{2}" "“{0}”没有参数“{1}”{2}" "「{0}」沒有參數「{1}」{2}";
    BAD_VALUE "vnparser-cmd-match-error"
        "“{0}” cannot take “{1}” here{2}" "“{0}”在这里不能使用“{1}”{2}" "「{0}」在這裡不能使用「{1}」{2}";
    OUT_OF_RANGE "vnparser-cmd-match-error"
        "the numbers of “{0}” must keep to: {1}" "“{0}”的数值必须满足：{1}" "「{0}」的數值必須滿足：{1}";
    UNCLOSED "vnparser-cmd-match-error"
        "“{0}” has no closing bracket" "“{0}”缺少右方括号" "「{0}」缺少右方括號";
    NEEDS_LIST "vnparser-cmd-match-error"
        "“{0}” needs a list right after it" "“{0}”之后必须紧跟一个列表" "「{0}」之後必須緊跟一個列表";
    NEEDS_TABLE "vnparser-cmd-match-error"
        "“{0}” needs a table right after it" "“{0}”之后必须紧跟一个表格" "「{0}」之後必須緊跟一個表格";
    UNKNOWN_SETTING "vnparse-unknown-setting"
        "there is no setting “{0}” here{1}" "这里没有“{0}”这项设置{1}" "這裡沒有「{0}」這項設定{1}";
    REPEATED_SETTING "vnparse-repeated-setting"
        "“{0}” is given twice; the first stands" "“{0}”写了两次，以第一次为准" "「{0}」寫了兩次，以第一次為準";
    UNUSED_SETTING "vnparse-unknown-setting"
        "“{0}” has no effect here" "“{0}”在这里不起作用" "「{0}」在這裡不起作用";
    BAD_COLOR "vnparse-invalid-color"
        "“{0}” is no colour; write #rrggbb or a name such as red{1}"
        "“{0}”不是颜色；请写成 #rrggbb，或“红色”这样的名字{1}" "「{0}」不是顏色；請寫成 #rrggbb，或「紅色」這樣的名字{1}";
    CHARACTER_CLASH "vnparse-nameclash-characterdecl"
        "the character “{0}” is declared twice; the first stands" "角色“{0}”声明了两次，以第一次为准" "角色「{0}」聲明了兩次，以第一次為準";
    SCENE_CLASH "vnparse-nameclash-scenedecl"
        "the scene “{0}” is declared twice; the first stands" "场景“{0}”声明了两次，以第一次为准" "場景「{0}」聲明了兩次，以第一次為準";
    IMAGE_CLASH "vnparse-nameclash-imagedecl"
        "the image “{0}” is declared twice; the first stands" "图片“{0}”声明了两次，以第一次为准" "圖片「{0}」聲明了兩次，以第一次為準";
    IMAGE_MISSING "vnparse-invalid-imageexpr"
        "no picture “{0}” was found beside the script or on a --searchpath{1}"
        "在剧本所在的文件夹和 --searchpath 中都找不到图片“{0}”{1}" "在劇本所在的資料夾和 --searchpath 中都找不到圖片「{0}」{1}";
    IMAGE_AND_STATES "vnparse-invalid-imageexpr"
        "“{0}” has states below it, so its own picture “{1}” is not used"
        "“{0}”下面还有状态，因此不会使用它自己的图片“{1}”" "「{0}」下面還有狀態，因此不會使用它自己的圖片「{1}」";
    MEDIA_TOO_LARGE "input-limit"
        "“{0}” is larger than the limit of {1} GiB for one file"
        "“{0}”超过了单个文件 {1} GiB 的上限"
        "「{0}」超過了單個檔案 {1} GiB 的上限";
    UNREADABLE_MEDIA "vnparse-unreadable-media"
        "“{0}” is no picture or sound that can be used; save it as PNG, JPEG or WebP of at most 16384 pixels a side, or as Ogg, MP3 or WAV"
        "“{0}”不是可用的图片或声音；请另存为边长不超过 16384 像素的 PNG、JPEG、WebP，或 Ogg、MP3、WAV"
        "「{0}」不是可用的圖片或聲音；請另存為邊長不超過 16384 像素的 PNG、JPEG、WebP，或 Ogg、MP3、WAV";
    PRESET "vnparse-unsupported-preset"
        "“{0}” is not supported, as it needs PrepPipe's art packs; a placeholder stands in"
        "暂不支持“{0}”，它需要语涵编译器的素材包；已用占位图代替" "暫不支援「{0}」，它需要語涵編譯器的素材包；已用佔位圖代替";
    AUDIO_MISSING "vncodegen-audio-notfound"
        "no sound “{0}” was found beside the script or on a --searchpath{1}"
        "在剧本所在的文件夹和 --searchpath 中都找不到音频“{0}”{1}" "在劇本所在的資料夾和 --searchpath 中都找不到音訊「{0}」{1}";
    NEEDS_FIRST_VALUE "vnparse-variable"
        "“{0}” needs a name and a first value, as in [DeclVariable: trust = 0]"
        "“{0}”需要名字和初始值，如【声明变量：信任=0】" "「{0}」需要名字和初始值，如【聲明變量：信任=0】";
    UNCLOSED_IF "vnparse-unclosed-if"
        "this If is never closed; write [EndIf] where it stops. To rule one line only, put it at the end of that line"
        "这个“如果”没有结束；请在它结束的地方写【结束如果】。如果只管一行，请把它写在那一行的末尾"
        "這個「如果」沒有結束；請在它結束的地方寫【結束如果】。如果只管一行，請把它寫在那一行的末尾";
    STRAY_BRANCH "vnparse-stray-branch"
        "“{0}” has no open If above it; an If at the end of a line rules only that line"
        "“{0}”前面没有尚未结束的“如果”；写在行末的“如果”只管那一行" "「{0}」前面沒有尚未結束的「如果」；寫在行末的「如果」只管那一行";
    AFTER_ELSE "vnparse-stray-branch"
        "“{0}” comes after the Else of its If; Else must be the last" "“{0}”写在了“否则”之后；“否则”必须在最后" "「{0}」寫在了「否則」之後；「否則」必須在最後";
    CONDITION_AS_OPTION "vnparse-stray-branch"
        "“{0}” stands where an option's words should; to offer an option only sometimes, write [If: …] after its words"
        "“{0}”占了选项文字的位置；要让选项只在某些时候出现，请把【如果：……】写在选项文字之后"
        "「{0}」佔了選項文字的位置；要讓選項只在某些時候出現，請把【如果：……】寫在選項文字之後";
    OUTPUT_OUTSIDE "vnparse-invalid-exportpath"
        "“{0}” is refused, as it would lie outside the export folder" "“{0}”不在导出文件夹之内，已拒绝" "「{0}」不在導出資料夾之內，已拒絕";
}
