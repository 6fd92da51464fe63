package figure

func paper() []Item { return nil }
