package key

import (
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/internal/stored"
	"github.com/varpath/varpath/lib/dataset"
)

// TrainingVersion is part of every network's key. Raise it when a recipe would give other weights.
const TrainingVersion = 1

// Models returns the key of a network or a baseline under each of its recipe's stored forms.
// Users' stores hold these keys, so they must not change.
func Models[Form any](kind string, data dataset.Splits, forms ...Form) ([]store.Key, error) {
	if err := data.Validate(); err != nil {
		return nil, err
	}
	xScale, yScale := stored.Scale(data.XScale), stored.Scale(data.YScale)
	train, validation := setFingerprint(data, data.Train), setFingerprint(data, data.Validation)
	keys := make([]store.Key, len(forms))
	for i, form := range forms {
		key, err := store.NewKey(kind, kind+" for "+data.Name, kind, TrainingVersion, form, xScale, yScale, train, validation)
		if err != nil {
			return nil, err
		}
		keys[i] = key
	}
	return keys, nil
}

func splitsFingerprint(data dataset.Splits) (any, error) {
	if err := data.Validate(); err != nil {
		return nil, err
	}
	return []any{data.XScale, data.YScale, setFingerprint(data, data.Train), setFingerprint(data, data.Validation),
		setFingerprint(data, data.Test)}, nil
}

// setFingerprint stands for a set in a key: its size and two random projections of its standardized values.
// Any edit moves them, and unlike a hash they survive the last-digit differences between platforms.
func setFingerprint(data dataset.Splits, set dataset.Set) [3]float64 {
	random := seed.New(0, seed.Fingerprint, 0, 0)
	sums := [3]float64{float64(set.Len())}
	add := func(row []float64, scale dataset.Scale) {
		for j, v := range row {
			v = (v - scale.Mean[j]) / scale.SD[j]
			sums[1] += v * (random.Float64() - 0.5)
			sums[2] += v * (random.Float64() - 0.5)
		}
	}
	for i := range set.X {
		add(set.X[i], data.XScale)
		add(set.Y[i], data.YScale)
	}
	return sums
}
