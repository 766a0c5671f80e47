use crate::story::common::language::messages;

messages! {
    EMPTY_STORY "vncodegen-empty-story"
        "the scripts hold nothing to play; headings, shaded paragraphs and comments are only notes"
        "剧本里没有可以演出的内容；标题、带底色的段落和注释只是笔记" "劇本裡沒有可以演出的內容；標題、帶底色的段落和註釋只是筆記";
    OUTSIDE_FUNCTION "vncodegen-functionlocal-command-in-globalscope"
        "this stands before the first chapter, so it is left out{0}" "这一段在第一个章节之前，不会演出{0}" "這一段在第一個章節之前，不會演出{0}";
    AFTER_JUMP "vncodegen-unhandled-node-in-terminated-block"
        "this follows a jump or the end of a chapter, so it is left out{0}"
        "这一段在跳转或章节结束之后，不会演出{0}" "這一段在跳轉或章節結束之後，不會演出{0}";
    DANGLING "vncodegen-dangling-block"
        "nothing leads to “{0}”" "没有任何路径能到达“{0}”" "沒有任何路徑能到達「{0}」";
    UNDECLARED_SPEAKER "vncodegen-sayer-implicit-decl"
        "“{0}” speaks, but is not declared; that matters only for sprites and colours"
        "“{0}”有台词，但没有声明；只有需要立绘和颜色时才必须声明" "「{0}」有台詞，但沒有聲明；只有需要立繪和顏色時才必須聲明";
    MISSPELT_SPEAKER "vncodegen-sayer-misspelt"
        "the speaker “{0}” is not declared{1} If this is someone else, declare them"
        "发言者“{0}”没有声明{1}如果是另一个人，请声明这个角色" "發言者「{0}」沒有聲明{1}如果是另一個人，請聲明這個角色";
    NARRATOR_STATES "vncodegen-sayexpr-narrator-expression"
        "the narrator has no states, so “{0}” changes nothing" "旁白没有状态，“{0}”不起作用" "旁白沒有狀態，「{0}」不起作用";
    UNKNOWN_CHARACTER "vncodegen-character-notfound"
        "there is no character “{0}”{1}" "没有名为“{0}”的角色{1}" "沒有名為「{0}」的角色{1}";
    UNKNOWN_STATE "vncodegen-character-state-error"
        "“{0}” cannot take the state “{1}” here{2}" "角色“{0}”此时不能切换到状态“{1}”{2}" "角色「{0}」此時不能切換到狀態「{1}」{2}";
    NO_SPRITES "vncodegen-character-state-empty"
        "“{0}” has no sprites, so states change nothing" "角色“{0}”没有立绘，状态不起作用" "角色「{0}」沒有立繪，狀態不起作用";
    ALREADY_ON_STAGE "vncodegen-character-stateerror"
        "“{0}” is on stage already" "角色“{0}”已经在场上" "角色「{0}」已經在場上";
    NOT_ON_STAGE "vncodegen-character-stateerror"
        "“{0}” is not on stage" "角色“{0}”不在场上" "角色「{0}」不在場上";
    UNKNOWN_SCENE "vncodegen-scene-notfound"
        "the scene “{0}” is not declared, and has no background{1}" "场景“{0}”没有声明，因此没有背景{1}" "場景「{0}」沒有聲明，因此沒有背景{1}";
    UNKNOWN_SCENE_STATE "vncodegen-scene-state-nomatch"
        "the scene “{0}” has no state “{1}”{2}" "场景“{0}”没有状态“{1}”{2}" "場景「{0}」沒有狀態「{1}」{2}";
    PICTURE_NOT_SHOWN "vncodegen-active-asset-not-found"
        "no picture on stage has “{0}” in its name" "场上没有名字包含“{0}”的图片" "場上沒有名字包含「{0}」的圖片";
    UNKNOWN_FUNCTION "vncodegen-callee-notfound"
        "there is no chapter “{0}” to go to{1}" "没有名为“{0}”的章节{1}" "沒有名為「{0}」的章節{1}";
    FUNCTION_CLASH "vncodegen-nameclash-function"
        "there is a chapter “{0}” already, so nothing can go to this one; rename it"
        "已经有名为“{0}”的章节，因此无法转到这一个；请给它改名" "已經有名為「{0}」的章節，因此無法轉到這一個；請給它改名";
    UNKNOWN_LABEL "vncodegen-label-notfound"
        "this chapter has no label “{0}” to jump to{1}" "本章节没有名为“{0}”的标签{1}" "本章節沒有名為「{0}」的標籤{1}";
    LABEL_CLASH "vncodegen-nameclash-label"
        "this chapter has a label “{0}” already; the first stands" "本章节已经有标签“{0}”，以第一个为准" "本章節已經有標籤「{0}」，以第一個為準";
    NO_LOOP "vncodegen-break-without-loop"
        "there is no menu here to leave" "这里没有可以跳出的选项" "這裡沒有可以跳出的選項";
    CHARACTER_MISSING "vncodegen-joinpath-character-missing"
        "“{0}” is not on stage on this path, but is where it meets the others"
        "这条路径上“{0}”不在场，但与其他路径汇合处该角色在场" "這條路徑上「{0}」不在場，但與其他路徑匯合處該角色在場";
    PICTURE_MISSING "vncodegen-joinpath-assetref-missing"
        "the picture “{0}” is not shown on this path, but is where it meets the others"
        "这条路径上没有显示图片“{0}”，但与其他路径汇合处有" "這條路徑上沒有顯示圖片「{0}」，但與其他路徑匯合處有";
    CREDIT_CLASH "vncodegen-nameclash-credit"
        "the game has “{0}” there already; the first stands" "前面已经写了“{0}”，以第一次为准" "前面已經寫了「{0}」，以第一次為準";
    VARIABLE_CLASH "vncodegen-nameclash-variable"
        "the variable “{0}” is declared twice; the first stands. To change it, write [Set: {0} = …]"
        "变量“{0}”声明了两次，以第一次为准；要改变它，请写【设置：{0}=……】" "變量「{0}」聲明了兩次，以第一次為準；要改變它，請寫【設置：{0}=……】";
    UNKNOWN_VARIABLE "vncodegen-formula"
        "there is no variable “{0}”{1}" "没有名为“{0}”的变量{1}" "沒有名為「{0}」的變量{1}";
    UNREADABLE_FORMULA "vncodegen-formula"
        "“{0}” cannot be read from “{1}” on" "“{0}”从“{1}”起无法理解" "「{0}」從「{1}」起無法理解";
    UNFINISHED_FORMULA "vncodegen-formula"
        "“{0}” stops short; a value or a closing parenthesis is missing" "“{0}”没有写完，缺少一个值或右括号" "「{0}」沒有寫完，缺少一個值或右括號";
    FORMULA_TOO_DEEP "vncodegen-formula"
        "this formula nests more than {0} steps deep; work a part of it out in a variable first"
        "这个算式超过了 {0} 层；请先把其中一部分算好存进变量" "這個算式超過了 {0} 層；請先把其中一部分算好存進變量";
    NO_VALUE "vncodegen-formula"
        "“{0}” divides by zero, or is too long; a written number has at most 28 digits" "“{0}”除以了零，或者太长；直接写出的数最多 28 位" "「{0}」除以了零，或者太長；直接寫出的數最多 28 位";
    MIXED_KINDS "vncodegen-formula"
        "in “{0}”, “{1}” does not work on {2}" "“{0}”中的“{1}”不能用于{2}" "「{0}」中的「{1}」不能用於{2}";
    NO_CONDITION "vncodegen-formula"
        "“{0}” is {1}, but a condition is true or false; compare it with something, as in trust > 0"
        "“{0}”是{1}，而条件只能是真或假；请写成比较，如 信任>0" "「{0}」是{1}，而條件只能是真或假；請寫成比較，如 信任>0";
    OTHER_KIND "vncodegen-formula"
        "“{0}” holds {1}, so it cannot be given {2}" "“{0}”存的是{1}，不能设为{2}" "「{0}」存的是{1}，不能設為{2}";
    NO_ASSIGNMENT "vncodegen-formula"
        "“{0}” changes nothing; write a variable, then =, += or -=, and a value, as in trust += 1"
        "“{0}”没有改变任何变量；请依次写变量、=（或 +=、-=）和值，如 信任+=1" "「{0}」沒有改變任何變量；請依次寫變量、=（或 +=、-=）和值，如 信任+=1";
    NEAR_VARIABLE "vncodegen-braces"
        "there is no variable “{0}”, so the player reads the braces too{1}"
        "没有名为“{0}”的变量，玩家会连同花括号一起看到它{1}" "沒有名為「{0}」的變量，玩家會連同花括號一起看到它{1}";
    NEVER_OFFERED "vncheck-never-offered"
        "the option “{0}” can never be offered: “{1}” is false on every way here"
        "选项“{0}”永远不会出现：无论怎样走到这里，“{1}”都不成立" "選項「{0}」永遠不會出現：無論怎樣走到這裡，「{1}」都不成立";
    NEVER_TRUE "vncheck-never-runs"
        "this can never be played: “{0}” is false on every way here"
        "这一段永远不会演出：无论怎样走到这里，“{0}”都不成立" "這一段永遠不會演出：無論怎樣走到這裡，「{0}」都不成立";
    NEVER_FALSE "vncheck-never-runs"
        "this can never be played: “{0}” above it is true on every way here"
        "这一段永远不会演出：无论怎样走到这里，前面的“{0}”都成立" "這一段永遠不會演出：無論怎樣走到這裡，前面的「{0}」都成立";
    NO_OPTION_LEFT "vncheck-empty-menu"
        "this menu can be left with no option, and is then passed over; give it one without a condition"
        "这里可能一个选项都不剩，那时会直接跳过；请加一个不带条件的选项" "這裡可能一個選項都不剩，那時會直接跳過；請加一個不帶條件的選項";
    NEVER_READ "vncheck-never-read"
        "the variable “{0}” is set but never read, so it changes nothing; use it in an [If: …], or show it in braces"
        "变量“{0}”被设置了，却从未用到，因此没有任何影响；请在【如果：……】中使用它，或写在花括号里显示出来"
        "變量「{0}」被設置了，卻從未用到，因此沒有任何影響；請在【如果：……】中使用它，或寫在花括號裡顯示出來";
    UNUSED_VARIABLE "vncheck-never-read"
        "the variable “{0}” is declared but never read" "变量“{0}”声明了，却从未用到" "變量「{0}」聲明了，卻從未用到";
    UNREACHED_FUNCTION "vncheck-unreachable"
        "no path from the start reaches the chapter “{0}”; lead to it with [TailCall: {0}]"
        "从开头出发到不了章节“{0}”；请用【转至章节：{0}】转到它" "從開頭出發到不了章節「{0}」；請用【轉至章節：{0}】轉到它";
    ENDLESS_CHOICE "vncheck-endless-choice"
        "the story cannot end from this menu, whichever options are picked" "从这个选项起，无论怎么选，故事都不会结束" "從這個選項起，無論怎麼選，故事都不會結束";
    ENDLESS_LOOP "vncheck-endless-loop"
        "from here the story goes round for ever" "从这里起，故事会一直循环下去" "從這裡起，故事會一直循環下去";
    UNUSED_IMAGE "vncheck-unused-asset"
        "the image “{0}” is never shown" "图片“{0}”从未显示" "圖片「{0}」從未顯示";
    UNUSED_FILE "vncheck-unused-asset"
        "no script uses the file {0}" "没有剧本用到文件 {0}" "沒有劇本用到檔案 {0}";
}
