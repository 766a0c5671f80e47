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

# The last words of a game, and the reason why one cannot go on, stand alone on the screen.
screen irloom_closing(who, what):
    add "#0b0e16"
    text what id "what" align (0.5, 0.46) text_align 0.5 xmaximum 0.76 outlines []

define irloom_closing = Character(None, kind=adv, screen="irloom_closing", what_size=config.screen_height // 18, what_color="#f3efe6")
define irloom_fault = Character(None, kind=irloom_closing, what_size=config.screen_height // 30, what_color="#ffb4a8")

init python in irloom:
    import functools
    import re
    import store
    from store import config, python_object, renpy

    class Fault(Exception):
        """Its argument is the key of the words that say why."""

    @functools.total_ordering
    class Number(python_object):
        """An exact decimal, digits / 10 ** places. It never changes, so rollback need not know of it."""

        def __init__(self, digits, places=0):
            if isinstance(digits, str):
                whole, _, fraction = digits.partition(".")
                digits, places = int(whole + fraction), len(fraction)
            while places > 0 and digits % 10 == 0:
                digits, places = digits // 10, places - 1
            self.digits, self.places = digits, places
            if len(str(self)) > LONGEST_NUMBER:
                raise Fault("too_long")

        def aligned(self, other):
            other = other if isinstance(other, Number) else Number(str(other))
            places = max(self.places, other.places)
            return self.digits * 10 ** (places - self.places), other.digits * 10 ** (places - other.places), places

        def __add__(self, other):
            own, theirs, places = self.aligned(other)
            return Number(own + theirs, places)

        def __sub__(self, other):
            own, theirs, places = self.aligned(other)
            return Number(own - theirs, places)

        def __mul__(self, other):
            own, theirs, places = self.aligned(other)
            return Number(own * theirs, 2 * places)

        def __truediv__(self, other):
            """Rounded to 12 places, half to even."""
            own, theirs, _ = self.aligned(other)
            if theirs == 0:
                raise Fault("division")
            quotient, rest = divmod(abs(own) * 10 ** 12, abs(theirs))
            if 2 * rest > abs(theirs) or 2 * rest == abs(theirs) and quotient % 2 == 1:
                quotient += 1
            return Number(quotient if (own < 0) == (theirs < 0) else -quotient, 12)

        def __eq__(self, other):
            if not isinstance(other, (Number, int, float)):
                return NotImplemented
            own, theirs, _ = self.aligned(other)
            return own == theirs

        def __lt__(self, other):
            own, theirs, _ = self.aligned(other)
            return own < theirs

        def __hash__(self):
            return hash((self.digits, self.places))

        def __str__(self):
            digits = str(abs(self.digits)).rjust(self.places + 1, "0")
            point = len(digits) - self.places
            return ("-" if self.digits < 0 else "") + digits[:point] + ("." if self.places else "") + digits[point:]

    def shown(value):
        return str(value).lower() if isinstance(value, bool) else str(value)

    class Truths(python_object):
        """Each attribute is the variable of that name, as a script would spell its value."""

        def __getattr__(self, name):
            if not name.startswith("v_"):
                raise AttributeError(name)
            return shown(getattr(store, name))

    truths = Truths()

    def literal(text):
        return text.replace("[", "[[").replace("{", "{{")

    def stop(reason, place):
        store.irloom_fault(literal(words[reason].replace("{0}", place)))
        renpy.full_restart()

    def checked(formula, place):
        try:
            value = formula()
            if isinstance(value, str) and len(value) > LONGEST_TEXT:
                raise Fault("too_long")
            return value
        except Fault as fault:
            reason = fault.args[0]
        stop(reason, place)

    def go_round(count, place):
        renpy.session["irloom_rounds"] = renpy.session.get("irloom_rounds", 0) + count
        if renpy.session["irloom_rounds"] > MOST_ROUNDS:
            stop("endless", place)

    def forget_rounds():
        renpy.session["irloom_rounds"] = 0

    def on_line(event, interact=True, **kwargs):
        if interact:
            forget_rounds()

    def on_statement(name):
        if name.startswith("menu"):
            forget_rounds()

    config.all_character_callbacks.append(on_line)
    config.statement_callbacks.append(on_statement)

    def typed(answer, old):
        """The value that the player means, or None."""
        answer = re.sub("[\x00-\x1f\x7f-\x9f]", " ", answer[:LONGEST_TEXT]).strip(" \u00a0\u3000")
        narrow = re.sub("[\uff01-\uff5e]", lambda wide: chr(ord(wide.group()) - 0xFEE0), answer)
        if not answer:
            return old
        if isinstance(old, bool):
            is_yes = narrow.lower() in ("true", "yes", "y", "真", "是")
            return is_yes if is_yes or narrow.lower() in ("false", "no", "n", "假", "否") else None
        if isinstance(old, str):
            return answer
        is_number = len(narrow) < LONGEST_NUMBER and re.match("[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)$", narrow)
        return Number(narrow) if is_number else None

    def ask(prompt, old):
        forget_rounds()
        renpy.session["irloom_old_value"] = shown(old)
        value = typed(renpy.input(prompt, exclude="", length=200), old)
        while value is None:
            hint = words["wants_truth" if isinstance(old, bool) else "wants_number"]
            value = typed(renpy.input(prompt + "\n" + hint, exclude="", length=200), old)
        return value

    def shake(seconds):
        reach = config.screen_width // 100
        return store.Move((reach, 0), (-reach, 0), 0.1, bounce=True, repeat=True, delay=seconds)
