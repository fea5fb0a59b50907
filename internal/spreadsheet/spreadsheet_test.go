package spreadsheet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatCouldRunGetsAnApostrophe(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1":          "'=1+1",
		"+62812":        "'+62812",
		"-2+3":          "'-2+3",
		"@SUM(A1)":      "'@SUM(A1)",
		"＝1":            "'＝1",
		"  =1":          "'  =1",
		"\t=1":          "\t'=1",
		`rent;"=1;=2`:   `rent;'"=1;'=2`,
		"rent\n=1":      "rent\n'=1",
		"a-b@c.id, 1+1": "a-b@c.id, 1+1",
		"":              "",
	} {
		assert.Equal(t, want, Text(cell))
	}
}
