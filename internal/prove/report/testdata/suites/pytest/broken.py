raise ImportError("this file cannot be loaded")
