package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
)

func FuzzCursor(f *testing.F) {
	ours, theirs := CursorsOf("ours"), CursorsOf("theirs")
	f.Add("2027-01-02T15:04:05.000Z|x")
	f.Add(ours.At("7"))
	f.Add(ours.At("\x00"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, cursor := range []string{text, ours.At(text)} {
			position, err := ours.Position(Paging{After: cursor})
			if err != nil {
				require.Equal(t, "after", ledger.RefusalOf(err).Field)
				continue
			}
			require.NoError(t, ledger.CheckText(position, maxPositionLength))
			// Whatever a cursor holds, it cannot reach outside its section.
			for _, descending := range []bool{false, true} {
				section := Section{WalletsByOwner, Prefix("budi")}
				span := Listing{Descending: descending}.rangeOf(section, position, 1)
				require.GreaterOrEqual(t, span.From, section.Prefix)
				require.NotEmpty(t, span.To)
				require.LessOrEqual(t, span.To, "budi}")
			}
		}
		if position, err := ours.Position(Paging{After: ours.At(text)}); err == nil {
			require.Equal(t, text, position)
		}
		_, err := theirs.Position(Paging{After: ours.At(text)})
		require.Error(t, err)
	})
}
