init offset = -10

init python:
    def irloom_px(pixels):
        """Scales a length that is right for a screen 1080 pixels high."""
        return max(1, pixels * config.screen_height // 1080)

    config.has_autosave = False
    _game_menu_screen = "save"

init python hide:
    # Lint refuses "2@font.ttc" in a style, so the font of a collection is chosen here.
    for bold in (False, True):
        for italic in (False, True):
            if irloom_font_index:
                chosen = "{}@{}".format(irloom_font_index, irloom_font)
                config.font_replacement_map[irloom_font, bold, italic] = (chosen, bold, italic)

# Without this the story would start over at its end, and never show the main menu.
init 900 python:
    if "main_menu" not in layout.provided:
        layout.screen_main_menu()

style default:
    font irloom_font
    size irloom_px(40)
    color "#ffffff"
    language "unicode"

style irloom_button:
    background "#1b2430e6"
    hover_background "#2f6fb3"
    padding (irloom_px(40), irloom_px(14))
    xsize config.screen_width * 3 // 5

style irloom_button_text:
    xalign 0.5
    text_align 0.5
    insensitive_color "#8a94a0"

style irloom_column:
    align (0.5, 0.4)
    spacing irloom_px(18)

screen say(who, what):
    window:
        id "window"
        background "#10151ce0"
        xfill True
        xmargin 0
        ymargin 0
        yalign 1.0
        yminimum irloom_px(270)
        padding (irloom_px(300 if irloom_has_portraits else 160), irloom_px(24), irloom_px(160), irloom_px(24))
        vbox:
            spacing irloom_px(8)
            if who is not None:
                text who id "who"
            # A highlight is drawn as the colour of this outline.
            text what id "what" outlines [(irloom_px(2), "#00000000", 0, 0)]

style say_label:
    bold False
    color "#9fd0ff"

screen choice(items):
    vbox style "irloom_column":
        for item in items:
            textbutton item.caption action item.action style "irloom_button"

screen main_menu():
    tag menu
    add "#10151c"
    vbox style "irloom_column":
        textbutton irloom_words["start"] action Start() style "irloom_button"
        textbutton irloom_words["load"] action ShowMenu("load") style "irloom_button"
        textbutton irloom_words["quit"] action Quit(confirm=False) style "irloom_button"

screen save():
    tag menu
    use irloom_slots("save", "load")

screen load():
    tag menu
    use irloom_slots("load", "save")

screen irloom_slots(own, other):
    add "#10151cf2"
    vbox style "irloom_column":
        text irloom_words[own] xalign 0.5
        for slot in range(1, 6):
            textbutton "{}   {}".format(slot, FileTime(slot, format="%Y-%m-%d %H:%M", empty=irloom_words["empty"])):
                action FileAction(slot)
                style "irloom_button"
        null height irloom_px(10)
        if not main_menu:
            textbutton irloom_words[other] action ShowMenu(other) style "irloom_button"
        textbutton irloom_words["back"] action Return() style "irloom_button"

screen confirm(message, yes_action, no_action):
    modal True
    zorder 200
    add "#10151cf2"
    vbox style "irloom_column":
        text irloom_words["sure"] xalign 0.5
        textbutton irloom_words["yes"] action yes_action style "irloom_button"
        textbutton irloom_words["no"] action no_action style "irloom_button"
