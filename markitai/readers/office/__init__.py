"""Binary Office, RTF and OpenDocument files."""
