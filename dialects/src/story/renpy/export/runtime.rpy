# Written by irloom: what the exported scripts rely on.

init offset = -5

transform screen2d_abs(x, y, w, h):
    anchor (0, 0)
    pos (x, y)
    xysize (w, h)

transform preppipe_portrait:
    align (0.0, 1.0)
    xysize (config.screen_height // 4, config.screen_height // 4)
    fit "contain"

init python hide:
    # Newer versions of Ren'Py would read 【 as the start of ruby text.
    if hasattr(renpy.config, "lenticular_bracket_ruby"):
        config.lenticular_bracket_ruby = False

    # A report waits for no click. It stays up until the player has read a line beside it, and
    # lives in the session so that one at the very end is still seen on the main menu.
    def clear_reports(event, interact=True, **kwargs):
        if event == "end" and interact:
            renpy.session["preppipe_reports"] = []

    config.all_character_callbacks.append(clear_reports)
    config.always_shown_screens.append("preppipe_reports")

screen preppipe_report(who, what):
    text what id "what" at Transform(alpha=0.0)

screen preppipe_reports():
    zorder 50
    if renpy.session.get("preppipe_reports"):
        frame:
            background "#fff4f4f0"
            xfill True
            padding (24, 12)
            vbox:
                for report in renpy.session["preppipe_reports"][-8:]:
                    text report substitute False color "#c00000" outlines [] size config.screen_height // 38

init python:
    class _PreppipeReporter(ADVCharacter):
        def do_show(self, who, what, **kwargs):
            reports = renpy.session.setdefault("preppipe_reports", [])
            if what not in reports:
                reports.append(what)
            return super(_PreppipeReporter, self).do_show(who, what, **kwargs)

define preppipe_error_sayer_en = _PreppipeReporter(None, kind=adv, interact=False, screen="preppipe_report")
define preppipe_error_sayer_zh_cn = preppipe_error_sayer_en
define preppipe_error_sayer_zh_hk = preppipe_error_sayer_en
