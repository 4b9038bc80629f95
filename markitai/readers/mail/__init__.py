"""Mail, as MIME text and as Outlook saves it."""
