package backup

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/store"
)

// The lines get a true checksum, or no input would get past it to the records.
func FuzzBackup(f *testing.F) {
	f.Add(`wallets {"id":"a","version":1,"owner":"budi","balance":"-5","limits":{"perDay":"0"}}`+"\n", uint16(0))
	f.Add(`receipts {"id":"a","transaction":{"reference":"r","legs":[{"amount":"1"}]}}`+"\nholds {}\nschedules {}\n", uint16(40))
	f.Fuzz(func(t *testing.T, lines string, cut uint16) {
		var file bytes.Buffer
		w := newFileWriter(&file)
		_, err := w.WriteString(lines)
		require.NoError(t, err)
		require.NoError(t, w.finish())

		require.Error(t, Check(strings.NewReader(lines)))
		require.Error(t, Check(bytes.NewReader(file.Bytes()[:int(cut)%file.Len()])))

		var seen string
		err = readRecords(&file, func(kind *store.Kind, text []byte) error {
			seen += kind.Name + string(text)
			record := kind.New()
			if err := json.Unmarshal(text, record); err != nil {
				return err
			}
			for _, index := range kind.Indexes {
				index.Key(record)
			}
			return nil
		})
		if err == nil {
			bare := strings.NewReplacer(" ", "", "\n", "").Replace
			require.Equal(t, bare(lines), bare(seen))
		}
	})
}
