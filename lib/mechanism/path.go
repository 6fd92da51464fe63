package mechanism

// Path is the moment path of one reverse chain at one input, in standardized units.
//
// Every slice has K+1 entries, indexed as in the paper: entry k belongs to time t_k, so the chain
// starts at entry K and ends at entry 0. A quantity of step k, which leads from t_k to t_{k-1},
// is at entry k, and its entry 0 is zero.
type Path struct {
	// Time is the grid δ = t_0 < … < t_K = T.
	Time []float64
	// Mean and Var are m_k and v_k.
	Mean, Var []float64

	// J is the slope of step k's noise-free map Φ_k.
	J []float64
	// Injected is the variance σ_k² of the noise that step k adds.
	Injected []float64
	// Remainder is r_k, from its definition (equations 9 and 53).
	Remainder []float64

	// Centre is Φ_k(m_k) and MeanRemainder is E[Φ_k(Y) − Φ_k(m_k) − J_k·(Y − m_k)].
	// Their sum is m_{k−1} (equation 7).
	Centre, MeanRemainder []float64

	// ScoreVar and ScoreCov are Var(s) and Cov(Y, s) at t_k (Algorithm 2).
	ScoreVar, ScoreCov []float64

	// MeanErr and VarErr say how far Mean and Var may be off: standard errors for Monte Carlo,
	// and the change under a coarser rule for quadrature.
	MeanErr, VarErr []float64
}
