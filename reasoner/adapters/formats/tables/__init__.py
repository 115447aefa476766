"""Tables as people save them: `sheets` gives their rows, `layouts` finds which column is what, and the
modules here state the rows as facts and entities.
"""
