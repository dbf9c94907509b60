"""Tables in and out, on pyarrow: source, raw columns, labels and codes, and back."""
