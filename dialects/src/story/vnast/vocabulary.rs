//! Every word of the script language. Parsing, "did you mean" and the manual's reference all come from here.

use super::attributes::Side;
use crate::story::common::language::Language;
use crate::story::common::names::{CODE_COMMAND, DECLARE_COMMAND, ELSE_IF_COMMAND, IF_COMMAND, SET_COMMAND};

/// One word in English, simplified and traditional Chinese, between slashes. Commas part its synonyms, and a
/// language that is left out spells it like the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Word(pub(crate) &'static str);

impl Word {
    pub(crate) fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.0.split(['/', ','])
    }

    /// In any letter case.
    pub(crate) fn is(self, text: &str) -> bool {
        let mut spellings = self.0.as_bytes().split(|byte| matches!(byte, b'/' | b','));
        spellings.any(|spelling| spelling.eq_ignore_ascii_case(text.as_bytes()))
    }

    pub(crate) fn in_language(self, language: Language) -> &'static str {
        let synonyms = self.0.split('/').take(language.pick([1, 2, 3])).last().unwrap_or_default();
        synonyms.split(',').next().unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arity {
    One,
    Optional,
    Many,
}

/// What may follow a command's paragraph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follows {
    Nothing,
    List,
    Table,
    Block,
}

/// A command, or a call inside one.
pub(crate) struct Signature<K> {
    pub(crate) kind: K,
    pub(crate) name: Word,
    pub(crate) parameters: &'static [(Word, Arity)],
    pub(crate) follows: Follows,
    /// In English and in Chinese.
    pub(crate) effect: [&'static str; 2],
}

pub(crate) fn find<K>(table: &'static [Signature<K>], name: &str) -> Option<&'static Signature<K>> {
    table.iter().find(|signature| signature.name.is(name))
}

pub(crate) fn names<K>(table: &'static [Signature<K>]) -> impl Iterator<Item = &'static str> {
    table.iter().flat_map(|signature| signature.name.spellings())
}

macro_rules! signatures {
    (@follows) => { Follows::Nothing };
    (@follows $follows:ident) => { Follows::$follows };
    ($table:ident of $kinds:ident {$(
        $kind:ident $name:tt ($($arity:ident $parameter:expr),*) $(then $follows:ident)? => $english:literal $chinese:literal;
    )*}) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum $kinds { $($kind),* }

        pub(crate) static $table: &[Signature<$kinds>] = &[$(Signature {
            kind: $kinds::$kind,
            name: Word($name),
            parameters: &[$((Word($parameter), Arity::$arity)),*],
            follows: signatures!(@follows $($follows)?),
            effect: [$english, $chinese],
        }),*];
    };
}

pub(crate) const NAME: &str = "name/名称/名稱";
const TRANSITION: &str = "transition/转场/轉場";
const CHARACTERS: &str = "characters/角色";
const SAYER: &str = "sayer/发言者/發言者";
const BACKEND: &str = "backend/后端/後端";
const POSITION: &str = "position/位置";
const SECONDS: &str = "seconds/秒数/秒數";
const CONDITION: &str = "condition/条件/條件";
const TEXT: &str = "text/文字";
const RESOLUTION: &str = "Resolution/分辨率";

signatures!(COMMANDS of Verb {
    DeclCharacter "DeclCharacter/声明角色/聲明角色" (One "name/姓名") then List
        => "Declares a character. The list gives sprites and colours." "声明角色。列表给出立绘和颜色。";
    Enter "CharacterEnter/角色入场/角色入場" (Many CHARACTERS, Optional TRANSITION, Optional POSITION)
        => "Each `Name(states)` takes the states and is shown. The position is `left`, `centre` or `right`." "每个 `名字（状态）` 先改变状态，再上场。位置是 `左`、`中` 或 `右`。";
    Move "CharacterMove/角色移动/角色移動" (Many CHARACTERS, Optional TRANSITION, One POSITION)
        => "Moves characters to the `left`, `centre` or `right`." "把角色移到 `左`、`中` 或 `右`。";
    Exit "CharacterExit/角色退场/角色退場" (Many CHARACTERS, Optional TRANSITION)
        => "Each takes the states and is hidden." "每个角色先改变状态，再退场。";
    SetState "SwitchCharacterState/切换角色状态/切換角色狀態" (Many "state_expr/状态表达式/狀態表達式")
        => "Applies `Name(states)`, or bare states to the last speaker." "应用 `名字（状态）`；只写状态则作用于上一位发言者。";
    DeclScene "DeclScene/声明场景/聲明場景" (One NAME, Optional "kind/类型/類型") then List
        => "Declares a scene. The kind is `normal` or `cg`; a CG joins the gallery list." "声明场景。类型是 `正常` 或 `CG`；CG 会列入鉴赏列表。";
    SwitchScene "SwitchScene/切换场景/切換場景" (One "scene/场景/場景", Optional TRANSITION)
        => "Shows `Scene(states)`, and clears sprites and pictures." "显示 `场景（状态）`，并撤下立绘和图片。";
    DeclImage "DeclImage/声明图片/聲明圖片" (One NAME, Optional "path/路径/路徑", Optional "source/来源/來源")
        => "Names a file or an image call, for use in ASM." "给文件或图片表达式起名，供内嵌汇编使用。";
    HideImage "HideImage/收起图片/收起圖片" (One "image_name/图片名/圖片名", Optional TRANSITION)
        => "Hides each shown picture whose name contains the text." "收起名字包含该文字的所有图片。";
    Music "SetBGM,BGM/设置背景音乐,背景音乐/設置背景音樂,背景音樂" (One "bgm/音乐/音樂")
        => "Plays a file or an embedded sound as music." "把文件或内嵌的声音作为背景音乐播放。";
    StopMusic "StopBGM,StopMusic/停止背景音乐,停止音乐/停止背景音樂,停止音樂" (Optional SECONDS)
        => "Fades the music out, in half a second unless you say." "让背景音乐淡出，默认用半秒。";
    Sound "PlaySound/播放音效" (One "sound/音效")
        => "Plays a file or an embedded sound once." "把文件或内嵌的声音播放一次。";
    Pause "Pause/暂停/暫停" (One SECONDS)
        => "Waits so long, or until the player clicks." "等待这么多秒；玩家点击可以跳过。";
    End "EndGame/游戏结束,结束游戏/遊戲結束,結束遊戲" (Optional TEXT)
        => "Shows the text alone on the screen, and ends the game." "在屏幕上单独显示这段文字，然后结束游戏。";
    Title "GameTitle/游戏标题/遊戲標題" (One TEXT) => "The game's title." "游戏的标题。";
    Author "GameAuthor/游戏作者/遊戲作者" (One TEXT) => "The game's author." "游戏的作者。";
    Alias "DeclAlias/声明别名/聲明別名" (One "alias_name/别名名称/別名名稱", One "target/目标/目標")
        => "Gives a character or scene another name to type." "给角色或场景起一个便于输入的别名。";
    LongSpeech "LongSpeech/长发言/長發言" (Optional SAYER)
        => "One character, by default the last speaker, says every line." "之后每一行都由一位角色来说，默认是上一位发言者。";
    Interleave "InterleaveSayer/交替发言/交替發言" (Many SAYER)
        => "These characters take turns at quoted lines." "带引号的行由这些角色轮流来说。";
    DefaultMode "DefaultSayMode/默认发言模式/默認發言模式" ()
        => "Ends a long speech or the taking of turns." "结束长发言或交替发言。";
    Function "Function,Section/函数,章节/函數,章節" (One NAME)
        => "Starts a chapter." "开始一个章节。";
    Call "CallFunction/调用函数,调用章节/調用函數,調用章節" (One NAME)
        => "Plays a chapter and comes back." "演完该章节再回来。";
    TailCall "TailCall/转至函数,转至章节/轉至函數,轉至章節" (One NAME)
        => "Goes to a chapter for good." "转到该章节，不再回来。";
    Return "Return,FinishSection/章节结束,函数返回/章節結束,函數返回" ()
        => "Goes back to where the chapter was called, or else ends the game." "回到调用本章节的地方；没有被调用时，游戏结束。";
    Label "Label/标签/標簽,標籤" (One NAME)
        => "Names a place in this chapter." "给本章节中的位置起名。";
    Jump "Jump/转至标签/轉至標簽,轉至標籤" (One NAME)
        => "Goes to a label of this chapter." "转到本章节的标签。";
    Select "Select/选项/選項" (Optional NAME, Optional "finish_action/结束动作/結束動作") then List
        => "A menu. A name that ends in `?` is shown as the question. After an option the story goes on (`continue`) or asks again (`loop`)."
           "选项。以问号结尾的名称会作为问题显示。每项演完后 `继续` 往下，或 `循环` 再问。";
    ExitLoop "ExitLoop/跳出循环/跳出循環" ()
        => "Goes past the end of the nearest looping menu." "跳到最近的循环选项之后。";
    DeclVariable DECLARE_COMMAND (One NAME, Optional INITIALIZER.0)
        => "Declares a variable, as in `trust = 0`. Its first value makes it a number, text, or true or false." "声明变量，如 `信任=0`。初始值决定它是数字、文字还是真假。";
    Set SET_COMMAND (One "assignment/赋值/賦值")
        => "Changes a variable, as in `trust += 2`, with `=`, `+=`, `-=`, `*=` or `/=`." "用 `=`、`+=`、`-=`、`*=` 或 `/=` 改变变量，如 `信任+=2`。";
    Ask "Ask/询问/詢問" (One "variable/变量/變量", Optional "prompt/提示")
        => "The player types the variable's value. An empty answer keeps the old one." "由玩家输入变量的值；不输入则保持原值。";
    If IF_COMMAND (One CONDITION)
        => "Plays what follows only if the condition holds. At the end of a line or an option it rules just that, and needs no `EndIf`."
           "条件成立时才演出其后的内容。写在一行或一个选项的末尾时只管这一行，不需要 `结束如果`。";
    ElseIf ELSE_IF_COMMAND (One CONDITION) => "Another condition, for when those above do not hold." "前面的条件都不成立时，再试这个条件。";
    Else "Else/否则/否則" () => "For when no condition above holds." "前面的条件都不成立时演出。";
    EndIf "EndIf/结束如果/結束如果" () => "Closes an `If`." "结束一个 `如果`。";
    Code CODE_COMMAND (Optional "content/内容/內容", One BACKEND) then Block
        => "Copies Ren'Py code into the game. The backend must be `renpy`." "把 Ren'Py 代码写入游戏。后端必须是 `renpy`。";
    ExportTo "ExportToFile/导出到文件/導出到文件" (One "filepath/文件路径/文件路徑")
        => "Names this document's output file, without `.rpy`." "指定本文档的输出文件名，不带 `.rpy`。";
    ExpandTable "ExpandTable/表格展开/表格展開" (One "cmdname/命令名") then Table
        => "Runs a command once for each row. The first row names the parameters." "每行执行一次该命令。第一行是参数名。";
    Comment "Comment/注释,注/註釋,註" ()
        => "A note, which becomes a comment in the game's script. Without text, the list, table or block after it is the note."
           "笔记，会成为游戏脚本中的注释。不写文字时，其后的列表、表格或成块的文字就是笔记。";
    Switch "Switch/分支" () => "Not supported." "暂不支持。";
    SpecialEffect "SpecialEffect/特效" () => "Not supported." "暂不支持。";
    TemporarySay "SetTemporarySayAttr/设置临时发言属性/設置臨時發言屬性" () => "Not supported." "暂不支持。";
});

impl Verb {
    pub(crate) fn is_supported(self) -> bool {
        !matches!(self, Self::Switch | Self::SpecialEffect | Self::TemporarySay)
    }

    /// Whether its name is so common a word that, without a colon or a formula, it is more likely prose.
    pub(crate) fn is_common_word(self) -> bool {
        matches!(self, Self::Set | Self::Ask | Self::If | Self::Pause)
    }

    /// Whether all its text is a formula, which has no parameters to tell apart.
    pub(crate) fn takes_formula(self) -> bool {
        matches!(self, Self::DeclVariable | Self::Set | Self::If | Self::ElseIf)
    }
}

signatures!(IMAGES of ImageCall {
    Placeholder "Placeholder/占位/占位,佔位" (Optional "Description/描述", Optional RESOLUTION)
        => "A drawn stand-in that shows the text." "画一张写有该文字的占位图。";
    Fill "ColorFill,ColourFill/纯色填充/純色填充" (One "Color,Colour/颜色/顏色", Optional RESOLUTION)
        => "One colour all over." "单一颜色。";
    External "Decl/声明/聲明" (One "Ref/引用", Optional RESOLUTION)
        => "An image that your Ren'Py project defines." "在您的 Ren'Py 工程中另行定义的图片。";
    Preset "Preset,BackgroundPreset,CharacterPreset/预设,预设背景,预设角色/預設,預設背景,預設角色" ()
        => "Not supported: it is reported, and a placeholder stands in." "暂不支持：会报告，并以占位图代替。";
});

signatures!(TRANSITIONS of TransitionCall {
    Instant "None/无/無" () => "No transition." "没有转场。";
    Fade "Fade/淡入淡出,黑场/淡入淡出,黑場" (Optional SECONDS) => "Through black. Scenes change so, in 1 second. `fade(2)` takes 2." "经过黑场。切换场景时默认如此，用 1 秒；`淡入淡出（2）` 用 2 秒。";
    Dissolve "Dissolve/溶解" (Optional SECONDS) => "One picture melts into the next. Characters come and go so." "两个画面渐变。角色上下场时默认如此。";
    Flash "Flash/闪白/閃白" (Optional SECONDS) => "Through white." "经过白场。";
    WipeLeft "WipeLeft/向左擦除" (Optional SECONDS) => "The new picture is uncovered from right to left." "从右向左露出新画面。";
    WipeRight "WipeRight/向右擦除" (Optional SECONDS) => "The same, from left to right." "从左向右露出新画面。";
    Shake "Shake/震动/震動" (Optional SECONDS) => "The screen shakes." "画面震动。";
    Move "Move/移动/移動" (Optional SECONDS) => "Characters glide to their new places. `CharacterMove` does so." "角色平移到新位置。角色移动时默认如此。";
    Backend "BackendTransition/后端转场/後端轉場" (One "expr/表达式/表達式", One BACKEND)
        => "A transition of the engine's, such as `pixellate`." "引擎自己的转场，如 `pixellate`。";
});

signatures!(PLACEMENTS of PlacementCall {
    Stance "SpriteDefaultConfig/立绘默认方案/立繪默認方案" (
        Optional "BaseHeight/屏底高度", Optional "TopHeight/顶部高度/頂部高度",
        Optional "XOffset/横向偏移/橫向偏移", Optional "XPos/横向位置/橫向位置"
    ) => "The share of the sprite below the screen (0), how high up the screen it reaches (0.8), a shift in its own widths (0), and its first place from -1 to 1 (0)."
         "立绘在屏幕下方被截去的比例（0）、顶部所到的屏幕高度（0.8）、以自身宽度计的偏移（0）、从 -1 到 1 的初始位置（0）。";
    Anchor "AbsolutePosition/绝对位置/絕對位置" (
        One "Anchor/锚点/錨點", Optional "Scale/缩放比例/縮放比例", Optional "AnchorCoord/锚点坐标/錨點坐標"
    ) => "Fixes the top left corner at `Coordinate(x, y)`, in pixels. `AnchorCoord` has no effect."
         "把左上角固定在 `坐标（x，y）`，单位是像素。`锚点坐标` 不起作用。";
});

signatures!(SETTINGS of Setting {
    Sprite "Sprite/立绘/立繪" () => "A character's images on stage." "角色在场上的图片。";
    Portrait "SideImage/头像/頭像" () => "A character's images beside the dialogue." "角色在对话框旁的图片。";
    Say "Say/发言/發言" () => "Holds a character's two colours." "其下是角色的两种颜色。";
    NameColor "NameColor/名字颜色/名字顏色" () => "The colour of the name." "名字的颜色。";
    TextColor "ContentColor/内容颜色/內容顏色" () => "The colour of what is said." "发言内容的颜色。";
    OtherNames "SayAlternativeName/发言别名/發言別名" ()
        => "Other names that a character speaks under, each with optional colours." "角色发言时可用的其他显示名，各自可带颜色。";
    Placement "SpritePlacingConfig/立绘位置设置/立繪位置設置" () => "A placement call." "一个位置表达式。";
    Background "Background/背景" () => "A scene's images." "场景的图片。";
});

pub(crate) const COORDINATE: Word = Word("Coordinate/坐标/坐標");
pub(crate) const INITIALIZER: Word = Word("initializer/初始值");
pub(crate) const SIDES: [(Word, Side); 3] = [
    (Word("left/左,左边,左侧/左邊,左側"), Side::Left),
    (Word("centre,center,middle/中,中间,中央/中間"), Side::Centre),
    (Word("right/右,右边,右侧/右邊,右側"), Side::Right),
];
pub(crate) const NARRATOR: Word = Word("narrator/旁白");
/// The default, and then the other value.
pub(crate) const SCENE_KINDS: [Word; 2] = [Word("normal/正常"), Word("cg/CG")];
pub(crate) const FINISH_ACTIONS: [Word; 2] = [Word("continue/继续/繼續"), Word("loop/循环/循環")];
pub(crate) const COLORS: [(Word, &str); 6] = [
    (Word("red/红色/紅色"), "#ff0000"),
    (Word("green/绿色/綠色"), "#00ff00"),
    (Word("blue/蓝色/藍色"), "#0000ff"),
    (Word("white/白色"), "#ffffff"),
    (Word("black/黑色"), "#000000"),
    (Word("transparent/透明"), "#00000000"),
];
