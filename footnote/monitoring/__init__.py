"""What `footnote serve` tells its operators: metrics and logs."""
