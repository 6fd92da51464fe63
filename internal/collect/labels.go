package collect

// Labels gives the words for the study's columns, where a name without its underscores would not say enough.
var Labels = map[string]string{
	"dataset": "task", "rmse": "RMSE", "crps": "CRPS", "var_mse": "variance MSE", "picp": "inside the 95% interval",
	"qice": "QICE", "card_qice": "CARD's QICE", "excess_rmse": "excess RMSE",
	"pearson": "Pearson", "spearman": "Spearman", "r2": "R²",
	"learned": "variance MSE", "gap_standardized": "gap, standardized", "paper_best": "the paper's best solver",
	"outer_share_%": "variance in the outermost 1%, %", "var_error": "variance error", "mode_weight": "error in a mode's weight",
	"wasserstein": "Wasserstein", "outside_99": "outside the 99% interval", "outside_999": "outside the 99.9% interval",
	"oracle_error": "error on the true score",
	"em":           "EM", "expint": "ExpInt", "ode": "PF-ODE", "ode_over_em": "PF-ODE over EM",
	"em_error": "EM's error", "expint_error": "ExpInt's error", "ode_error": "PF-ODE's error",
	"pooled": "over all networks", "within": "within a network: median", "within_low": "lower quartile", "within_high": "upper quartile",
	"missed": "share of large errors missed",
	"paper":  "the paper", "test": "to pass", "exact": "ours, by quadrature", "no_dropout": "ours, with no dropout",
	"paper_budget": "ours, at the paper's budget", "direction_rule": "a test passes if", "size_rule": "a size agrees if it is",
	"control_fails": "tests that a control rightly fails",

	"past_t": "past t", "tails_attributed": "tails: attributed", "tails_removed": "tails: removed",
	"mean_attributed": "the mean: attributed", "mean_removed": "the mean: removed",
	"printed": "as printed", "leftover": "as left over", "mean_error": "error of the mean", "horizon": "T",
	"var_past_10": "mended past t = 10", "var_past_5": "past t = 5", "mean_past_10": "mended past t = 10", "mean_past_5": "past t = 5",
}
