"""From text, Excel, Parquet and Python values to rows of text."""
