"""The public recordings that the book uses: their downloads and their readers."""
