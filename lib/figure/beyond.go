package figure

func beyond() []Item { return nil }
