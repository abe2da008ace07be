"""Small TextGrids and ELAN files, as text."""

GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n-1 9 <exists> {}\n'


def grid_of(tiers):
    """A TextGrid of rows by the name of their tier."""
    text = GRID.format(len(tiers))
    for name, rows in tiers.items():
        text += f'"IntervalTier" "{name}" -1 9 {len(rows)}\n'
        text += "".join(f'{start} {end} "{label}"\n' for start, end, label in rows)
    return text


def grid(*names):
    """Tier n has the text xn, from n to n + 1 s."""
    return grid_of({name: [(n, n + 1, f"x{n}")] for n, name in enumerate(names)})


def eaf(slots, *tiers, media=""):
    """Slot n has the nth of `slots`, in milliseconds or None."""
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{n}"' + ("/>" if time is None else f' TIME_VALUE="{time}"/>')
        for n, time in enumerate(slots)
    )
    body = f"<HEADER>{media}</HEADER><TIME_ORDER>{order}</TIME_ORDER>{''.join(tiers)}"
    return f"<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>"


def eaf_tier(name, *items, **attributes):
    """An item is (text, slot, slot), or (text, parent's text) with perhaps the previous text."""
    spelled = "".join(f' {key.upper()}="{value}"' for key, value in attributes.items())
    return f'<TIER TIER_ID="{name}"{spelled}>{"".join(_annotation(*item) for item in items)}</TIER>'


def _annotation(text, first, second=None):
    if isinstance(first, int):
        tag, links = "ALIGNABLE_ANNOTATION", f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{second}"'
    else:
        tag = "REF_ANNOTATION"
        links = f'ANNOTATION_REF="{first}"' + f' PREVIOUS_ANNOTATION="{second}"' * bool(second)
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><{tag} ANNOTATION_ID="{text}" {links}>{value}</{tag}></ANNOTATION>'
