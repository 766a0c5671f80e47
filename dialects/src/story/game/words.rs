//! What a game itself says to the player.

use std::collections::BTreeMap;

use crate::story::common::language::Language;

/// `{0}` stands for a name or a place.
#[rustfmt::skip]
const WORDS: &[(&str, [&str; 3])] = &[
    ("start", ["Start", "开始游戏", "開始遊戲"]),
    ("continue", ["Continue", "继续游戏", "繼續遊戲"]),
    ("save", ["Save", "存档", "存檔"]),
    ("load", ["Load", "读档", "讀檔"]),
    ("history", ["History", "历史", "歷史"]),
    ("gallery", ["Gallery", "鉴赏", "鑑賞"]),
    ("settings", ["Settings", "设置", "設定"]),
    ("title", ["Title screen", "标题画面", "標題畫面"]),
    ("quit", ["Quit", "退出", "退出"]),
    ("return", ["Return", "返回", "返回"]),
    ("back", ["Back", "回退", "回退"]),
    ("skip", ["Skip", "快进", "快進"]),
    ("auto", ["Auto", "自动", "自動"]),
    ("menu", ["Menu", "菜单", "選單"]),
    ("next", ["Next line", "下一句", "下一句"]),
    ("yes", ["Yes", "是", "是"]),
    ("no", ["No", "否", "否"]),
    ("ok", ["OK", "确定", "確定"]),
    ("by", ["by {0}", "作者：{0}", "作者：{0}"]),
    ("the_end", ["The End", "完", "完"]),
    ("empty", ["Empty", "空", "空"]),
    ("automatic", ["Automatic", "自动存档", "自動存檔"]),
    ("locked", ["Not seen yet", "尚未解锁", "尚未解鎖"]),
    ("pictures", ["Pictures", "图片", "圖片"]),
    ("nothing_yet", ["Nothing has been said yet.", "还没有任何对话。", "還沒有任何對話。"]),
    ("text_speed", ["Text speed", "文字速度", "文字速度"]),
    ("auto_delay", ["Time on each line in Auto", "自动播放时每句的停留时间", "自動播放時每句的停留時間"]),
    ("music", ["Music", "音乐", "音樂"]),
    ("sound", ["Sound effects", "音效", "音效"]),
    ("voice", ["Voice", "语音", "語音"]),
    ("display", ["Display", "显示", "顯示"]),
    ("window", ["Window", "窗口", "視窗"]),
    ("fullscreen", ["Full screen", "全屏", "全螢幕"]),
    ("skip_read", ["Lines already read", "仅已读文字", "僅已讀文字"]),
    ("skip_all", ["All lines", "全部文字", "全部文字"]),
    ("sure", ["Are you sure?", "确定吗？", "確定嗎？"]),
    ("sure_overwrite", ["Replace this save?", "要覆盖这个存档吗？", "要覆蓋這個存檔嗎？"]),
    ("sure_leave", ["Leave the story here? What is not saved will be lost.", "要离开吗？未保存的进度会丢失。", "要離開嗎？未儲存的進度會遺失。"]),
    ("keys", ["Space or → goes on, ← goes back, 1 to 9 choose. A is Auto, S is Skip, H is History, and Esc opens this menu.", "空格或 → 前进，← 回退，1 到 9 选择。A 自动，S 快进，H 历史，Esc 打开菜单。", "空格或 → 前進，← 回退，1 到 9 選擇。A 自動，S 快進，H 歷史，Esc 開啟選單。"]),
    ("saved", ["Saved.", "已保存。", "已儲存。"]),
    ("not_kept", ["This browser does not let the game keep saves, so they last only until the page is closed.", "浏览器不允许游戏保存数据，存档只能保留到关闭页面为止。", "瀏覽器不允許遊戲儲存資料，存檔只能保留到關閉頁面為止。"]),
    ("unreadable", ["This save is damaged, or from a newer version of the game.", "这个存档已损坏，或来自更新版本的游戏。", "這個存檔已損壞，或來自更新版本的遊戲。"]),
    ("moved_line", ["The story has been revised since this save. You are at the same line.", "存档之后故事有过修改。您仍在原来的那一句。", "存檔之後故事有過修改。您仍在原來的那一句。"]),
    ("moved_chapter", ["The story has been revised since this save, and your line is gone. You are at the start of “{0}”.", "存档之后故事有过修改，原来的那一句已经不在了。现在从“{0}”的开头继续。", "存檔之後故事有過修改，原來的那一句已經不在了。現在從「{0}」的開頭繼續。"]),
    ("moved_start", ["The story has been revised since this save, and your chapter is gone. You are at the beginning.", "存档之后故事有过修改，原来的章节已经不在了。现在从头开始。", "存檔之後故事有過修改，原來的章節已經不在了。現在從頭開始。"]),
    ("keeps", ["Press Enter when done. An empty answer keeps “{0}”.", "输入后按回车键；不输入则保持“{0}”。", "輸入後按 Enter 鍵；不輸入則保持「{0}」。"]),
    ("wants_number", ["Please type a number.", "请输入数字。", "請輸入數字。"]),
    ("wants_truth", ["Please type yes or no.", "请输入“是”或“否”。", "請輸入「是」或「否」。"]),
    ("division", ["The story cannot go on, as a number is divided by zero: {0}", "故事无法继续，因为有一个数除以了零：{0}", "故事無法繼續，因為有一個數除以了零：{0}"]),
    ("too_long", ["The story cannot go on, as a number or a text has grown too long: {0}", "故事无法继续，因为一个数或一段文字变得太长：{0}", "故事無法繼續，因為一個數或一段文字變得太長：{0}"]),
    ("endless", ["The story cannot go on, as it goes round and round without showing a line: {0}", "故事无法继续，因为它一直在循环，却不显示任何文字：{0}", "故事無法繼續，因為它一直在循環，卻不顯示任何文字：{0}"]),
];

/// By key.
pub(crate) fn words(language: Language) -> BTreeMap<&'static str, &'static str> {
    WORDS.iter().map(|&(key, translations)| (key, language.pick(translations))).collect()
}
