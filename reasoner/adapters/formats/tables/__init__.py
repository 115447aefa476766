"""Tables as people save them.

`opening` makes a `Sheet` of text from a file, `layout` finds which column is what, by `dialects` and
by the `words` of the header, and `facts` and `entities` state its rows.
"""
