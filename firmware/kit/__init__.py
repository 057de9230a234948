"""The printable table: deck, mat, overlays, chips, tray and spinner."""
