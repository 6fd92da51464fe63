package explorer

// Network returns the network's own score, which the frames see only through its table.
func (e *Engine) Network(x, t, y float64) float64 {
	return e.forward.at(e.model.XScale.Standardize([]float64{x})[0], t)(y)
}
