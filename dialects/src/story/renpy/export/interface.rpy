init offset = -10

init python in irloom_ui:
    import struct
    import zlib
    import store
    from store import renpy

    INK = "#0f1420"
    PAPER = "#f3efe6"
    MUTED = "#a9b1c3"
    FAINT = "#5d667a"
    ACCENT = "#f2c879"

    def px(pixels):
        """Scales a length that is right for a screen of 1920 by 1080."""
        return max(1, min(pixels * config.screen_width // 1920, pixels * config.screen_height // 1080))

    def drawn(width, height, color, opacity):
        """A picture in one colour, whose opacity at each pixel a function gives. So the interface needs no files."""
        red, green, blue, alpha = store.Color(color)
        pixel = lambda x, y: struct.pack("4B", red, green, blue, int(alpha * max(0, min(1, opacity(x, y)))))
        rows = b"".join(b"\0" + b"".join(pixel(x, y) for x in range(width)) for y in range(height))
        chunk = lambda body: struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
        return store.im.Data(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)), "drawn.png")

    def rounded(color, radius=14):
        radius = px(radius)
        beyond = lambda at: max(0, abs(at - radius - 0.5) - 0.5)
        opacity = lambda x, y: radius + 0.5 - (beyond(x) ** 2 + beyond(y) ** 2) ** 0.5
        return store.Frame(drawn(2 * radius + 2, 2 * radius + 2, color, opacity), radius, radius)

    def filling(image, width, height):
        """The image cropped to fill a box."""
        picture = store.Transform(image, xysize=(width, height), fit="cover", align=(0.5, 0.5))
        return store.Transform(store.Fixed(picture, xysize=(width, height)), crop=(0, 0, width, height))

    def word(key, name=""):
        return store.irloom.literal(store.irloom.words[key].replace("{0}", name))

    def question(message):
        if message == store.layout.OVERWRITE_SAVE:
            return word("sure_overwrite")
        return word("sure_leave" if message in (store.layout.MAIN_MENU, store.layout.QUIT, store.layout.LOADING) else "sure")

    def seen(variants):
        """Those images of a CG that the player has seen."""
        return [name for name in ([variants] if isinstance(variants, str) else variants) if renpy.seen_image(name)]

    def has_gallery():
        return bool(store.gallery_image_list or store.gallery_music_list)

    shade = store.Frame(drawn(128, 2, INK + "f0", lambda x, y: 1.25 - x / 80.0))
    backdrop = filling(cover, config.screen_width, config.screen_height) if cover else store.Frame(
        drawn(64, 64, "#35507f", lambda x, y: (x + y) / 126.0))

    config.name = config.window_title = title
    config.history_length = 250
    config.thumbnail_width = px(416)
    config.thumbnail_height = px(416) * config.screen_height // config.screen_width
    config.has_quicksave = False
    config.default_text_cps = 60
    config.default_afm_time = 15
    config.default_afm_enable = False
    config.enter_transition = config.exit_transition = config.after_load_transition = store.Dissolve(0.2)
    config.end_game_transition = store.Dissolve(0.8)
    config.overlay_screens.append("quick_menu")
    store._game_menu_screen = "save"

    # Lint refuses "2@font.ttc" in a style, so the font of a collection is chosen here.
    if font_index:
        for bold in (False, True):
            for italic in (False, True):
                config.font_replacement_map[font, bold, italic] = ("{}@{}".format(font_index, font), bold, italic)

# Without this the story would start over at its end, and never show the main menu.
init 900 python:
    if "main_menu" not in layout.provided:
        layout.screen_main_menu()

style default:
    font irloom_ui.font
    size irloom_ui.px(38)
    color irloom_ui.PAPER
    language "unicode"

style say_label:
    bold False
    size irloom_ui.px(34)
    color irloom_ui.ACCENT

style irloom_small is default:
    size irloom_ui.px(26)
    color irloom_ui.MUTED

style irloom_heading is default:
    size irloom_ui.px(56)

style irloom_panel is default:
    background irloom_ui.rounded(irloom_ui.INK + "e8", 22)
    padding (irloom_ui.px(64), irloom_ui.px(48))

style irloom_link is default:
    padding (irloom_ui.px(18), irloom_ui.px(10))
    hover_background irloom_ui.rounded("#ffffff1c")

style irloom_link_text is default:
    size irloom_ui.px(36)
    hover_color irloom_ui.ACCENT
    selected_color irloom_ui.ACCENT
    insensitive_color irloom_ui.FAINT

style irloom_quick is irloom_link:
    padding (irloom_ui.px(16), irloom_ui.px(6))

style irloom_quick_text is irloom_link_text:
    size irloom_ui.px(24)
    idle_color irloom_ui.MUTED
    selected_idle_color irloom_ui.ACCENT

style irloom_button is default:
    background irloom_ui.rounded("#ffffff14")
    hover_background irloom_ui.rounded("#ffffff30")
    selected_background irloom_ui.rounded(irloom_ui.ACCENT)
    padding (irloom_ui.px(32), irloom_ui.px(12))

style irloom_button_text is default:
    size irloom_ui.px(30)
    xalign 0.5
    selected_color irloom_ui.INK
    insensitive_color irloom_ui.FAINT

style irloom_choice is default:
    background irloom_ui.rounded(irloom_ui.INK + "e8", 18)
    hover_background irloom_ui.rounded(irloom_ui.ACCENT, 18)
    padding (irloom_ui.px(48), irloom_ui.px(20))
    xsize irloom_ui.px(1000)

style irloom_choice_text is default:
    size irloom_ui.px(36)
    xalign 0.5
    text_align 0.5
    hover_color irloom_ui.INK

style irloom_card is irloom_button:
    selected_background irloom_ui.rounded("#ffffff14")
    selected_hover_background irloom_ui.rounded("#ffffff30")
    padding (irloom_ui.px(12), irloom_ui.px(12))

style irloom_slider is slider:
    xysize (irloom_ui.px(620), irloom_ui.px(36))
    left_bar Fixed(Transform(irloom_ui.ACCENT, ysize=irloom_ui.px(8), yalign=0.5))
    right_bar Fixed(Transform("#ffffff30", ysize=irloom_ui.px(8), yalign=0.5))
    thumb Transform(irloom_ui.rounded(irloom_ui.PAPER, 17), xysize=(irloom_ui.px(36), irloom_ui.px(36)))
    hover_thumb Transform(irloom_ui.rounded(irloom_ui.ACCENT, 17), xysize=(irloom_ui.px(36), irloom_ui.px(36)))
    thumb_offset irloom_ui.px(18)

style irloom_vscrollbar is vscrollbar:
    xsize irloom_ui.px(10)
    base_bar "#ffffff14"
    thumb irloom_ui.FAINT
    hover_thumb irloom_ui.ACCENT
    unscrollable "hide"

# In the story

screen say(who, what):
    window:
        id "window"
        background irloom_ui.rounded(irloom_ui.INK + "e0", 22)
        xfill True
        left_margin (config.screen_height // 4 + irloom_ui.px(16) if irloom_ui.has_portraits else irloom_ui.px(180))
        right_margin irloom_ui.px(60 if irloom_ui.has_portraits else 180)
        top_margin 0
        bottom_margin irloom_ui.px(28)
        yalign 1.0
        yminimum irloom_ui.px(280)
        padding (irloom_ui.px(56), irloom_ui.px(28), irloom_ui.px(56), irloom_ui.px(64))
        vbox:
            spacing irloom_ui.px(10)
            if who is not None:
                text who id "who"
            # A highlight is drawn as the colour of this outline.
            text what id "what" line_spacing irloom_ui.px(8) outlines [(irloom_ui.px(2), "#00000000", 0, 0)]

screen quick_menu():
    zorder 100
    if renpy.get_screen(["say", "choice", "input"]):
        frame:
            style "default"
            background (None if renpy.get_screen("say") else irloom_ui.rounded(irloom_ui.INK + "e0"))
            anchor (1.0, 1.0)
            pos (config.screen_width - irloom_ui.px(84 if irloom_ui.has_portraits else 204), config.screen_height - irloom_ui.px(40))
            hbox:
                textbutton irloom_ui.word("back") action Rollback() style "irloom_quick"
                textbutton irloom_ui.word("history") action ShowMenu("history") style "irloom_quick"
                textbutton irloom_ui.word("auto") action Preference("auto-forward", "toggle") style "irloom_quick"
                textbutton irloom_ui.word("skip") action Skip() style "irloom_quick"
                textbutton irloom_ui.word("save") action ShowMenu("save") style "irloom_quick"
                textbutton irloom_ui.word("load") action ShowMenu("load") style "irloom_quick"
                textbutton irloom_ui.word("settings") action ShowMenu("preferences") style "irloom_quick"

screen choice(items):
    $ is_long = len(items) > 6
    viewport:
        style_prefix "irloom"
        xysize (irloom_ui.px(1000), config.screen_height * 66 // 100)
        xalign 0.5
        ypos irloom_ui.px(50)
        mousewheel is_long
        scrollbars ("vertical" if is_long else None)
        side_xalign 0.5
        side_ypos irloom_ui.px(50)
        side_xysize (irloom_ui.px(1024), config.screen_height * 66 // 100)
        frame:
            style "default"
            yminimum config.screen_height * 66 // 100
            vbox:
                yalign 0.9
                spacing irloom_ui.px(18)
                for item in items:
                    textbutton item.caption action item.action style "irloom_choice"

screen input(prompt):
    frame:
        style "irloom_panel"
        align (0.5, 0.8)
        xsize irloom_ui.px(1000)
        vbox:
            spacing irloom_ui.px(28)
            text prompt
            frame:
                style "irloom_button"
                xfill True
                input id "input" color irloom_ui.ACCENT size irloom_ui.px(38)
            text irloom_ui.word("keeps", renpy.session.get("irloom_old_value", "")) style "irloom_small"

screen notify(message):
    zorder 100
    frame style "irloom_panel" align (0.5, 0.04) padding (irloom_ui.px(32), irloom_ui.px(14)):
        text message style "irloom_small" substitute False
    timer 3.0 action Hide("notify")

screen confirm(message, yes_action, no_action):
    modal True
    zorder 200
    add "#000000b0"
    frame:
        style "irloom_panel"
        background irloom_ui.rounded("#1c2436", 22)
        align (0.5, 0.45)
        vbox:
            spacing irloom_ui.px(40)
            text irloom_ui.question(message) xalign 0.5
            hbox:
                xalign 0.5
                spacing irloom_ui.px(24)
                textbutton irloom_ui.word("yes") action yes_action style "irloom_button" xminimum irloom_ui.px(200)
                textbutton irloom_ui.word("no") action no_action style "irloom_button" xminimum irloom_ui.px(200)
    key "game_menu" action no_action

# Around the story

screen main_menu():
    tag menu
    add irloom_ui.INK
    add irloom_ui.backdrop
    add irloom_ui.shade
    vbox:
        xpos irloom_ui.px(140)
        yalign 0.5
        xmaximum irloom_ui.px(1100)
        text irloom_ui.title.replace("{", "{{") substitute False size irloom_ui.px(96 if len(irloom_ui.title) < 30 else 64)
        if irloom_ui.author:
            text irloom_ui.word("by", irloom_ui.author) size irloom_ui.px(32) color irloom_ui.MUTED
        null height irloom_ui.px(32)
        add irloom_ui.ACCENT xysize (irloom_ui.px(96), irloom_ui.px(4))
        null height irloom_ui.px(40)
        vbox:
            xoffset -irloom_ui.px(18)
            spacing irloom_ui.px(6)
            $ newest = renpy.newest_slot("[^_]")
            if newest:
                textbutton irloom_ui.word("continue") action Function(renpy.load, newest) style "irloom_link"
            textbutton irloom_ui.word("start") action Start() style "irloom_link"
            use irloom_pages
            textbutton irloom_ui.word("quit") action Quit(confirm=False) style "irloom_link"

screen irloom_pages():
    if not main_menu:
        textbutton irloom_ui.word("history") action ShowMenu("history") style "irloom_link"
        textbutton irloom_ui.word("save") action ShowMenu("save") style "irloom_link"
    textbutton irloom_ui.word("load") action ShowMenu("load") style "irloom_link"
    if irloom_ui.has_gallery():
        textbutton irloom_ui.word("gallery") action ShowMenu("irloom_gallery") style "irloom_link"
    textbutton irloom_ui.word("settings") action ShowMenu("preferences") style "irloom_link"

screen irloom_page(heading):
    if main_menu:
        add irloom_ui.INK
        add irloom_ui.backdrop
    add irloom_ui.INK + "f8"
    fixed:
        xysize (irloom_ui.px(1920), irloom_ui.px(1080))
        align (0.5, 0.5)
        vbox:
            pos (irloom_ui.px(72), irloom_ui.px(190))
            spacing irloom_ui.px(6)
            use irloom_pages
            if not main_menu:
                null height irloom_ui.px(32)
                textbutton irloom_ui.word("title") action MainMenu() style "irloom_link"
                textbutton irloom_ui.word("quit") action Quit() style "irloom_link"
        textbutton irloom_ui.word("return") action Return() style "irloom_link" pos (irloom_ui.px(72), irloom_ui.px(930))
        add "#ffffff1c" pos (irloom_ui.px(400), irloom_ui.px(80)) xysize (irloom_ui.px(2), irloom_ui.px(920))
        text irloom_ui.word(heading) style "irloom_heading" pos (irloom_ui.px(468), irloom_ui.px(80))
        fixed:
            pos (irloom_ui.px(468), irloom_ui.px(200))
            xysize (irloom_ui.px(1400), irloom_ui.px(800))
            transclude
    if main_menu:
        key "game_menu" action ShowMenu("main_menu")

screen save():
    tag menu
    use irloom_slots("save")

screen load():
    tag menu
    use irloom_slots("load")

screen irloom_slots(heading):
    use irloom_page(heading):
        grid 3 2:
            spacing irloom_ui.px(28)
            for slot in range(1, 7):
                button:
                    style "irloom_card"
                    action FileAction(slot)
                    vbox:
                        spacing irloom_ui.px(12)
                        fixed:
                            xysize (irloom_ui.px(416), irloom_ui.px(234))
                            key "save_delete" action FileDelete(slot)
                            add "#00000050"
                            if FileLoadable(slot):
                                add irloom_ui.filling(FileScreenshot(slot), irloom_ui.px(416), irloom_ui.px(234))
                        text FileTime(slot, format="%Y-%m-%d  %H:%M", empty=irloom_ui.word("empty")):
                            style "irloom_small"
                            xalign 0.5
                            color (irloom_ui.ACCENT if FileNewest(slot) else irloom_ui.MUTED)
        hbox:
            yalign 1.0
            spacing irloom_ui.px(12)
            textbutton irloom_ui.word("automatic") action FilePage("auto") style "irloom_button"
            for page in range(1, 10):
                textbutton str(page) action FilePage(page) style "irloom_button"

screen irloom_scroller(start=0.0):
    viewport:
        style_prefix "irloom"
        scrollbars "vertical"
        mousewheel True
        draggable True
        pagekeys True
        yinitial start
        transclude

screen history():
    tag menu
    predict False
    use irloom_page("history"):
        use irloom_scroller(1.0):
            vbox:
                spacing irloom_ui.px(28)
                for line in _history_list:
                    hbox:
                        spacing irloom_ui.px(36)
                        text (line.who or ""):
                            substitute False
                            size irloom_ui.px(30)
                            color line.who_args.get("color", irloom_ui.ACCENT)
                            xsize irloom_ui.px(240)
                            min_width irloom_ui.px(240)
                            text_align 1.0
                        text line.what substitute False size irloom_ui.px(30) xsize irloom_ui.px(1080)
                if not _history_list:
                    text irloom_ui.word("nothing_yet") style "irloom_small"

screen irloom_setting(key):
    hbox:
        frame style "default" xysize (irloom_ui.px(560), irloom_ui.px(76)):
            text irloom_ui.word(key) size irloom_ui.px(32) yalign 0.5
        hbox:
            yalign 0.5
            spacing irloom_ui.px(12)
            transclude

screen preferences():
    tag menu
    use irloom_page("settings"):
        vbox:
            spacing irloom_ui.px(20)
            use irloom_setting("text_speed"):
                bar value Preference("text speed") style "irloom_slider"
            use irloom_setting("auto_delay"):
                bar value Preference("auto-forward time") style "irloom_slider"
            null height irloom_ui.px(8)
            use irloom_setting("music"):
                bar value Preference("music volume") style "irloom_slider"
            use irloom_setting("sound"):
                bar value Preference("sound volume") style "irloom_slider"
            use irloom_setting("voice"):
                bar value Preference("voice volume") style "irloom_slider"
            null height irloom_ui.px(8)
            use irloom_setting("skip"):
                textbutton irloom_ui.word("skip_read") action Preference("skip", "seen") style "irloom_button"
                textbutton irloom_ui.word("skip_all") action Preference("skip", "all") style "irloom_button"
            use irloom_setting("display"):
                textbutton irloom_ui.word("window") action Preference("display", "any window") style "irloom_button"
                textbutton irloom_ui.word("fullscreen") action Preference("display", "fullscreen") style "irloom_button"

screen irloom_gallery():
    tag menu
    use irloom_page("gallery"):
        use irloom_scroller:
            vbox:
                spacing irloom_ui.px(24)
                if gallery_image_list:
                    text irloom_ui.word("pictures") style "irloom_small"
                    hbox box_wrap True spacing irloom_ui.px(24) box_wrap_spacing irloom_ui.px(24) xmaximum irloom_ui.px(1380):
                        for variants in gallery_image_list:
                            $ seen = irloom_ui.seen(variants)
                            button style "irloom_card" action If(seen, Show("irloom_picture", names=seen)):
                                fixed xysize (irloom_ui.px(416), irloom_ui.px(234)):
                                    if seen:
                                        add irloom_ui.filling(seen[0], irloom_ui.px(416), irloom_ui.px(234))
                                    else:
                                        text irloom_ui.word("locked") style "irloom_small" align (0.5, 0.5)
                if gallery_music_list:
                    text irloom_ui.word("music") style "irloom_small"
                    hbox box_wrap True spacing irloom_ui.px(12) box_wrap_spacing irloom_ui.px(12) xmaximum irloom_ui.px(1380):
                        for name, path in gallery_music_list:
                            if renpy.seen_audio(path):
                                textbutton irloom.literal(name) action Play("irloom_gallery", path) style "irloom_button"
                            else:
                                textbutton irloom_ui.word("locked") action None style "irloom_button"
    on "show" action PauseAudio("music", True)
    on "replace" action PauseAudio("music", True)
    on "hide" action [Stop("irloom_gallery"), PauseAudio("music", False)]
    on "replaced" action [Stop("irloom_gallery"), PauseAudio("music", False)]

init python:
    renpy.music.register_channel("irloom_gallery", "music")

screen irloom_picture(names):
    modal True
    zorder 150
    add "#000000"
    add names[0] xysize (config.screen_width, config.screen_height) fit "contain" align (0.5, 0.5)
    $ onward = Show("irloom_picture", names=names[1:]) if names[1:] else Hide("irloom_picture")
    key "dismiss" action onward
    key "game_menu" action Hide("irloom_picture")
