"""What each command prints without --json."""
