package figure

import (
	"github.com/varpath/varpath/internal/scorecard"
	"github.com/varpath/varpath/internal/search"
)

// The claims of the paper's section 4, tested.
var (
	Verdicts  = Table{"verdicts", scorecard.VerdictsCaption, scorecard.Verdicts}
	Scorecard = Table{"scorecard", scorecard.Caption, scorecard.Table}
)

// How close our copy of the study comes.
var (
	Factors = Table{"factors", "The typical factor between our entries and the paper's: the geometric mean, over tasks, EM and " +
		"PF-ODE, of the larger over the smaller. Entries are means over runs by the paper's protocol. The reading was " +
		"chosen on the first three measures, with other seeds, and not on the gaps.", scorecard.Factors}
	likeness = Table{"likeness", "The entries behind those factors, with their spread over runs. true_score is the same protocol " +
		"with the true score in the network's place.", scorecard.Likeness}
)

// The search for the reading. These items are its record: the budget's solvers, tasks and steps do not change them.
var (
	Search = Figure{"search", "Every reading that was tried, by its typical factors from Tables 1 and 10. A perfect copy would " +
		"have 1.", search.Figure}
	readings = Table{"readings", "The same in numbers. Each network is judged by quadrature, with the noise of the paper's " +
		"protocol added in closed form, on data and seeds that the study does not use. overall is the geometric mean of " +
		"the three factors. refused counts networks whose chains left the range of quadrature; the factors leave them out. " +
		"The last two columns are the validation loss, in percent above the best candidate's, with times even in t and " +
		"even in log ϑ.", search.Table}
	ValidationLoss = Figure{"validation-loss",
		"Can the validation loss see the distortion? Each point is one network of the search, sampled from T = 10.",
		search.ValidationLoss}
	grids = Table{"grids", "Can another grid give Table 10's oracle bias? Each column is our entry, in closed form and with the " +
		"protocol's floor, over the paper's. The fitted grids are free to take any step that the step rule allows.", search.Grids}
)

// replication lists the items that judge our copy of the study.
func replication() []item {
	return []item{
		Verdicts, Scorecard, Factors, likeness, Search, readings, ValidationLoss, grids,
		AttributionMap, Attribution, AttributionTails, AttributionRestart, Leftover,
		Intervention, InterventionValues, Tails, Repair, repairSpread,
	}
}
