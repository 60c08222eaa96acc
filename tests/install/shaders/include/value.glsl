int value() { return 1200; }
