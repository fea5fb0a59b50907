package audit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"dompet/ledger"
	"dompet/store"
)

// A checkpoint is text: a title, a line for each wallet that has entries, and their number.
const (
	checkpointTitle = "dompet checkpoint 1"
	checkpointLine  = "%s %d %s"
	checkpointEnd   = "%d wallets"
)

func writeCheckpoint(to io.Writer, heads iter.Seq2[head, error]) error {
	out, count := bufio.NewWriter(to), 0
	fmt.Fprintln(out, checkpointTitle)
	for head, err := range heads {
		if err != nil {
			return err
		}
		if head.Sequence > 0 {
			fmt.Fprintf(out, checkpointLine+"\n", head.Wallet, head.Sequence, head.Hash)
			count++
		}
	}
	fmt.Fprintf(out, checkpointEnd+"\n", count)
	return out.Flush()
}

func readCheckpoint(from io.Reader) iter.Seq2[head, error] {
	return func(yield func(head, error) bool) {
		lines := bufio.NewScanner(from)
		if !lines.Scan() || lines.Text() != checkpointTitle {
			yield(head{}, errors.Join(errors.New("the checkpoint file is not one that dompet verify wrote"), lines.Err()))
			return
		}
		for count := 0; lines.Scan(); count++ {
			if lines.Text() == fmt.Sprintf(checkpointEnd, count) {
				return
			}
			var h head
			if _, err := fmt.Sscanf(lines.Text(), checkpointLine, &h.Wallet, &h.Sequence, &h.Hash); err != nil {
				break
			}
			if !yield(h, nil) {
				return
			}
		}
		yield(head{}, errors.Join(errors.New("the checkpoint file is cut short or altered"), lines.Err()))
	}
}

// compareCheckpoint checks that each old head is still in its chain. Its hash vouches for all before it.
func (a *auditor) compareCheckpoint(ctx context.Context, checkpoint io.Reader) error {
	return chunked(readCheckpoint(checkpoint), func(heads []head) error {
		ids := make([]string, len(heads))
		for i, head := range heads {
			ids[i] = ledger.EntryID(head.Wallet, head.Sequence)
		}
		entries, err := store.Entries.FindAll(ctx, a.current(), ids)
		if err != nil {
			return err
		}
		for i, head := range heads {
			if entry := entries[ids[i]]; entry == nil {
				a.walletFault(head.Wallet, "entry %d was there at the checkpoint, and is gone", head.Sequence)
			} else if entry.Hash != head.Hash {
				a.walletFault(head.Wallet, "its history up to entry %d was rewritten after the checkpoint", head.Sequence)
			}
		}
		return nil
	})
}
