package wallet

import (
	"context"

	"dompet/ledger"
	"dompet/store"
)

// findVisible returns, by id, the caller's view of each record that exists and that view does not hide.
// Ids that no record could have are left out unasked.
func findVisible[T, V any](ctx context.Context, s *Service, table store.Table[T], ids []string, view func(*T) *V) (map[string]*V, error) {
	var possible []string
	for _, id := range ids {
		if ledger.CheckID(id) == nil {
			possible = append(possible, id)
		}
	}
	records, err := table.FindAll(ctx, s.store, possible)
	visible := make(map[string]*V, len(records))
	for id, record := range records {
		if v := view(record); v != nil {
			visible[id] = v
		}
	}
	return visible, err
}

// poll looks for work. A stale answer does no harm, since the commit checks each record that is acted on.
func poll[T any](ctx context.Context, s *Service, table store.Table[T], r store.Range) ([]*T, error) {
	records, err := s.store.Engine().Recent().Scan(ctx, r)
	if err != nil {
		return nil, store.Unavailable(err)
	}
	found := make([]*T, len(records))
	for i, record := range records {
		found[i] = table.Of(record)
	}
	return found, nil
}

// byStatus lists, newest first, an index whose keys go on with a status: the one asked for, or else all.
func byStatus[S ~string](index *store.Index, common []string, status *S, all ...S) store.Listing {
	listing := store.Listing{Descending: true, Shifting: status == nil}
	for _, each := range all {
		if status == nil || *status == each {
			listing.Sections = append(listing.Sections, store.Section{Index: index, Prefix: store.Prefix(common...) + store.Prefix(string(each))})
		}
	}
	return listing
}
