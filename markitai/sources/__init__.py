"""Where input comes from: files, folders, HTTP and the browser; and what format it has."""
