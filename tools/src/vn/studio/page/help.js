// The tab that teaches the script language by example.

import { copyButton, h, pick } from "./common.js";

/** In each language: a heading, what it is about, and the example. */
export const LESSONS = [
  [
    [
      "A whole story with two endings",
      "Paste this over your script, save it, and make it your own. It needs no pictures.",
      "[GameTitle: The Door]\n\nYou stand before a door in the rain.\n\nAda: Shall we knock?\n\n[Select: What do you do?]\n* Knock\n    * Ada: I hope someone is home.\n    * [TailCall: Inside]\n* Walk away\n    * [TailCall: Outside]\n\n[Section: Inside]\n\nThe door opens on a warm kitchen.\n\n[EndGame: You are home.]\n\n[Section: Outside]\n\nThe rain does not let up.\n\n[EndGame: You never found out.]",
    ],
    [
      "一个有两个结局的完整故事",
      "用它替换您的剧本并保存，再改成您自己的故事。它不需要图片。",
      "【游戏标题：门】\n\n你站在雨中的一扇门前。\n\n阿黛：要敲门吗？\n\n【选项：你怎么做？】\n* 敲门\n    * 阿黛：但愿有人在家。\n    * 【转至章节：屋里】\n* 走开\n    * 【转至章节：屋外】\n\n【章节：屋里】\n\n门开了，是一间温暖的厨房。\n\n【游戏结束：你到家了。】\n\n【章节：屋外】\n\n雨一直没有停。\n\n【游戏结束：你再也不会知道了。】",
    ],
    [
      "一個有兩個結局的完整故事",
      "用它替換您的劇本並儲存，再改成您自己的故事。它不需要圖片。",
      "【遊戲標題：門】\n\n你站在雨中的一扇門前。\n\n阿黛：要敲門嗎？\n\n【選項：你怎麼做？】\n* 敲門\n    * 阿黛：但願有人在家。\n    * 【轉至章節：屋裡】\n* 走開\n    * 【轉至章節：屋外】\n\n【章節：屋裡】\n\n門開了，是一間溫暖的廚房。\n\n【遊戲結束：你到家了。】\n\n【章節：屋外】\n\n雨一直沒有停。\n\n【遊戲結束：你再也不會知道了。】",
    ],
  ],
  [
    [
      "Lines",
      "Each paragraph is one line of the game. A name and a colon make it speech. Headings, and anything in [# …], are notes that the player never sees.",
      "It was raining.\n\nMara: Hello. [# Say this softly.]",
    ],
    [
      "台词",
      "每一段是游戏里的一句。前面有名字和冒号的是台词。标题和【#……】里的内容是笔记，玩家看不到。",
      "下雨了。\n\n小满：你好。【#这句轻一点】",
    ],
    [
      "台詞",
      "每一段是遊戲裡的一句。前面有名字和冒號的是台詞。標題和【#……】裡的內容是筆記，玩家看不到。",
      "下雨了。\n\n小滿：你好。【#這句輕一點】",
    ],
  ],
  [
    [
      "Choices",
      "Each item of the list is an option, and what is indented under it happens when the player picks it. Then the story goes on below. In Word, use its bullets, and Tab to indent. With finish_action=loop the options come back, until one has [ExitLoop].",
      "[Select: Tea or coffee?]\n* Tea\n    * Mara: Good choice.\n* Coffee\n    * Mara: At this hour?",
    ],
    [
      "选项",
      "列表的每一项是一个选项，缩进在它下面的是选中后发生的事，之后故事往下继续。在 Word 里请用项目符号，按 Tab 缩进。写上“结束动作=循环”，选项就会反复出现，直到遇到【跳出循环】。",
      "【选项：喝茶还是咖啡？】\n* 茶\n    * 小满：选得好。\n* 咖啡\n    * 小满：这么晚了还喝？",
    ],
    [
      "選項",
      "列表的每一項是一個選項，縮進在它下面的是選中後發生的事，之後故事往下繼續。在 Word 裡請用項目符號，按 Tab 縮進。寫上「結束動作=循環」，選項就會反覆出現，直到遇到【跳出循環】。",
      "【選項：喝茶還是咖啡？】\n* 茶\n    * 小滿：選得好。\n* 咖啡\n    * 小滿：這麼晚了還喝？",
    ],
  ],
  [
    [
      "Chapters and endings",
      "Section starts a chapter, TailCall goes to one for good, and CallFunction plays one and comes back. EndGame ends the game with a closing line.",
      "[TailCall: The Good End]\n\n[Section: The Good End]\n\n[EndGame: The End]",
    ],
    [
      "章节和结局",
      "“章节”开始一章；“转至章节”转过去不再回来；“调用章节”演完再回来。“游戏结束”用一句结束语结束游戏。",
      "【转至章节：好结局】\n\n【章节：好结局】\n\n【游戏结束：完】",
    ],
    [
      "章節和結局",
      "「章節」開始一章；「轉至章節」轉過去不再回來；「調用章節」演完再回來。「遊戲結束」用一句結束語結束遊戲。",
      "【轉至章節：好結局】\n\n【章節：好結局】\n\n【遊戲結束：完】",
    ],
  ],
  [
    [
      "Choices that matter",
      "A variable remembers. An If at the end of a line or an option rules just that; alone in a paragraph it rules everything up to its EndIf.",
      '[DeclVariable: trust = 0]\n[DeclVariable: name = "Sam"]\n\n[Ask: name, prompt="Who are you?"]\n\n[Set: trust += 1]\n\nMara: Thank you, {name}. [If: trust > 0]\n\n[If: trust >= 1 and name != "Sam"]\nMara: Stay.\n[Else]\nMara: Go.\n[EndIf]',
    ],
    [
      "让选择产生后果",
      "变量能记住事情。写在一行或一个选项末尾的“如果”只管这一行；单独成段时，它管到“结束如果”为止。",
      "【声明变量：信任=0】\n【声明变量：名字=“阿川”】\n\n【询问：名字，提示=“你是谁？”】\n\n【设置：信任+=1】\n\n小满：谢谢你，{名字}。【如果：信任>0】\n\n【如果：信任>=1 且 名字!=“阿川”】\n小满：留下吧。\n【否则】\n小满：你走吧。\n【结束如果】",
    ],
    [
      "讓選擇產生後果",
      "變量能記住事情。寫在一行或一個選項末尾的「如果」只管這一行；單獨成段時，它管到「結束如果」為止。",
      "【聲明變量：信任=0】\n【聲明變量：名字=“阿川”】\n\n【詢問：名字，提示=“你是誰？”】\n\n【設置：信任+=1】\n\n小滿：謝謝你，{名字}。【如果：信任>0】\n\n【如果：信任>=1 且 名字!=“阿川”】\n小滿：留下吧。\n【否則】\n小滿：你走吧。\n【結束如果】",
    ],
  ],
  [
    [
      "Pictures",
      "In place of Placeholder, write the name of a picture in the story's folder. A scene with kind=cg also goes into the gallery. A speaker who has no picture needs no DeclCharacter.",
      "[DeclCharacter: Mara]\n* Sprite:\n    * calm: Placeholder\n    * glad: Placeholder\n\n[DeclScene: shore]\n* Background: Placeholder\n\n[SwitchScene: shore, transition=fade(2)]\n\n[CharacterEnter: Mara, position=left]\n\nMara (glad): There you are.\n\n[CharacterExit: Mara]",
    ],
    [
      "图片",
      "把“占位”换成故事文件夹里某张图片的名字即可。写了“类型=CG”的场景还会收进“鉴赏”。没有立绘的角色不必声明。",
      "【声明角色：小满】\n* 立绘：\n    * 平静：占位\n    * 高兴：占位\n\n【声明场景：海边】\n* 背景：占位\n\n【切换场景：海边，转场=淡入淡出（2）】\n\n【角色入场：小满，位置=左】\n\n小满（高兴）：你来啦。\n\n【角色退场：小满】",
    ],
    [
      "圖片",
      "把「佔位」換成故事資料夾裡某張圖片的名字即可。寫了「類型=CG」的場景還會收進「鑑賞」。沒有立繪的角色不必聲明。",
      "【聲明角色：小滿】\n* 立繪：\n    * 平靜：佔位\n    * 高興：佔位\n\n【聲明場景：海邊】\n* 背景：佔位\n\n【切換場景：海邊，轉場=淡入淡出（2）】\n\n【角色入場：小滿，位置=左】\n\n小滿（高興）：你來啦。\n\n【角色退場：小滿】",
    ],
  ],
  [
    [
      "Sound and time",
      "Name a sound file in the story's folder. These two come with the sample.",
      "[SetBGM: tide]\n\n[PlaySound: bell]\n\n[Pause: 2]\n\n[StopBGM]",
    ],
    [
      "声音和停顿",
      "写出故事文件夹里声音文件的名字。这两个声音来自示例故事。",
      "【背景音乐：tide】\n\n【播放音效：bell】\n\n【暂停：2】\n\n【停止背景音乐】",
    ],
    [
      "聲音和停頓",
      "寫出故事資料夾裡聲音檔案的名字。這兩個聲音來自示例故事。",
      "【背景音樂：tide】\n\n【播放音效：bell】\n\n【暫停：2】\n\n【停止背景音樂】",
    ],
  ],
];

export const helpView = () =>
  LESSONS.map(pick).flatMap(([heading, text, example]) => [
    h("h2", {}, heading),
    h("p", {}, text),
    h("div", { className: "actions command" }, h("pre", {}, example), copyButton(example)),
  ]);
