"""A teacher's class: who sang each file, the table, the hard passages, and her own edits."""
