package pipeline

import "github.com/varpath/varpath/internal/learner"

func pick[T any](all []T, indices []int) []T {
	some := make([]T, len(indices))
	for k, i := range indices {
		some[k] = all[i]
	}
	return some
}

// upTo returns 0, 1, …, n − 1.
func upTo(n int) []int { return learner.EveryFew(n, n) }

// number gives equal keys one number, from 0 in the order of their first appearance.
func number[K comparable](keys []K) (groups []int, count int) {
	known := map[K]int{}
	for _, key := range keys {
		if _, seen := known[key]; !seen {
			known[key] = len(known)
		}
		groups = append(groups, known[key])
	}
	return groups, len(known)
}

// members lists the places of each key, in the same order.
func members[K comparable](keys []K) [][]int {
	groups, count := number(keys)
	lists := make([][]int, count)
	for i, group := range groups {
		lists[group] = append(lists[group], i)
	}
	return lists
}
