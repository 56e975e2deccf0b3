"""What the pages for channels, staff and queues share."""
