package importer

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func readRows(file string, format Format) (rows []Row, err error) {
	sheet, err := NewSheet(strings.NewReader(file), format)
	if err != nil {
		return nil, err
	}
	for row, err := range sheet.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func amountsFile(amounts ...string) string {
	return "from;to;asset;amount\n;budi;IDR;" + strings.Join(amounts, "\n;budi;IDR;")
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "from,to,asset,amount,memo\n,007,IDR,1500.50,Gaji ½\n007,siti,IDR,20,\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)

	for name, file := range map[string]string{
		"clean":             clean,
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16 with tabs":  utf16,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline":   strings.TrimSpace(clean),
		"title":             "Payroll, to 5\" \"staff\nsep=,\n\n" + clean,
		"empty rows":        strings.ReplaceAll(clean, "\n", "\n,,,,\n\n  \n"),
		"trailing commas":   strings.ReplaceAll(clean, "\n", ",,\n"),
		"last cell omitted": strings.Replace(clean, "20,\n", "20\n", 1),
		"padding":           " from , to , asset , amount , memo\n , 007 ,IDR\u00a0, \"1,500.50\", Gaji ½ \n007 ,siti, IDR, 20 , \n",
		"decimal commas":    "from;to;asset;amount;memo\n;007;IDR;1.500,50;Gaji ½\n007;siti;IDR;20;\n",
		"other order":       ",Amount,MEMO,Name,To,Asset,From\n0,1500.50,Gaji ½,Budi,007,IDR,\n1,20,,Siti,siti,IDR,007\n",
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := readRows(file, Format{})
			require.NoError(t, err)
			for i := range rows {
				rows[i].Line = 0
			}
			assert.Equal(t, []Row{
				{To: "007", Asset: "IDR", Amount: "1500.50", Memo: "Gaji ½"},
				{From: "007", To: "siti", Asset: "IDR", Amount: "20"},
			}, rows)
		})
	}
}

func TestLinesAreNumberedAsAnEditorShowsThem(t *testing.T) {
	rows, err := readRows("Title\r\n\r\nfrom,to,asset,amount,memo\r\n,a,USD,1,\"two\r\nlines\"\r\n\r\n,b,USD,2,\r\n", Format{})
	require.NoError(t, err)
	assert.Equal(t, []int{4, 7}, []int{rows[0].Line, rows[1].Line})
	assert.Equal(t, "two\nlines", rows[0].Memo)
}

func TestFlagsSupplyMissingColumns(t *testing.T) {
	rows, err := readRows("To\nbudi\n", Format{Supplied: map[string]string{"from": "", "asset": "EUR", "amount": "2,5"}})
	require.NoError(t, err)
	assert.Equal(t, []Row{{Line: 2, To: "budi", Asset: "EUR", Amount: "2.5"}}, rows)

	_, err = readRows(amountsFile("1"), Format{Supplied: map[string]string{"asset": "EUR"}})
	assert.EqualError(t, err, `line 1: both the "asset" column and --asset are given: leave one out`)
}

func TestTheWholeFileSettlesItsDecimalMark(t *testing.T) {
	for _, c := range []struct {
		typed string
		mark  DecimalMark
		want  string
	}{
		{"25.000|1,50", "", "25000|1.50"},
		{"25.000|1.50", "", "25.000|1.50"},
		{"25.000|1.000.000", "", "25000|1000000"},
		{"1,500|1,50,000", "", "1500|150000"},
		{"1,500|0,250", "", "1.500|0.250"},
		{"1 500,5|2\u202f000", "", "1500.5|2000"},
		{"1'500.5|.5", "", "1500.5|0.5"},
		{"25.000", Comma, "25000"},
		{"25.000", Point, "25.000"},
	} {
		rows, err := readRows(amountsFile(strings.Split(c.typed, "|")...), Format{DecimalMark: c.mark})
		require.NoError(t, err, c.typed)
		var got []string
		for _, row := range rows {
			got = append(got, row.Amount)
		}
		assert.Equal(t, c.want, strings.Join(got, "|"))
	}
}

func TestAMalformedFileNamesTheLineAndCause(t *testing.T) {
	const head = "from,to,asset,amount,memo\n"
	for _, c := range []struct{ file, want string }{
		{"", "found no header"},
		{"a,b,USD,1\n", "found no header"},
		{"Pay\nto,asset,amount\n", `line 2: the header has no "from" column`},
		{"from,to,amount\n", `line 1: the header has no "asset" column: add it, or pass --asset`},
		{"from,to,asset,amount,Amount\n", `line 1: the header has two "amount" columns`},
		{head + ",Jos\xe9,USD,1,\n", `line 2: this is not UTF-8 text: save the file as "CSV UTF-8"`},
		{"\ufeff" + head + ",Jos\xe9,USD,1,\n", "line 2: this is not UTF-8 text"},
		{"PK\x03\x04\x00", "line 1: this is not UTF-8 text"},
		{head + ",,USD,1,\n", "line 2: from and to are both empty"},
		{head + "a,b,,1,\n", "line 2: the asset is empty"},
		{head + "a,b,USD,,\n", "line 2: the amount is empty"},
		{head + "a,b,USD,1,500.50,\n", `line 2: the row has 6 cells and the header 5: if the amount is "1,500.50", put it in quotes`},
		{head + "a,b,USD,1,rent, May\n", `line 2: the cell "May" is beyond the header's last column`},
		{"from,to,asset,amount,\na,b,USD,1,50\n", `line 2: the cell "50" is beyond the header's last column`},
		{"asset,amount,from,to\nUSD,1,a\n", `line 2: the row ends before its "to" cell`},
		{head + "\na,b,USD,1,\"open\na,b,USD,2,\n", `line 3: extraneous or missing "`},
		{head + "a,b,USD,1,\"" + strings.Repeat("open\n", maxRowBytes), "line 2: the row is longer than"},
		{"key," + head + ",a,b,USD,1,\n", "line 2: the key is empty"},
		{amountsFile("7", "25.000"), `line 3: the amount "25.000" is ambiguous: pass --decimal-mark=point to read it as 25.000, or --decimal-mark=comma to read it as 25000`},
		{amountsFile("1.50", "1,50"), `the amount "1.50" on line 2 needs a decimal point, but "1,50" on line 3 needs a decimal comma`},
		{amountsFile("-1"), `line 2: the amount "-1" is negative`},
		{amountsFile("(1.00)"), "is negative"},
		{amountsFile("1.5E+3"), "is not a number"},
		{amountsFile("$5"), "is not a number"},
		{amountsFile("1,50,0"), "is not a number"},
		{amountsFile("12 34"), "is not a number"},
	} {
		_, err := readRows(c.file, Format{})
		assert.ErrorContains(t, err, c.want, "%.80q", c.file)
	}

	_, err := readRows(amountsFile("1.50"), Format{DecimalMark: Comma})
	assert.EqualError(t, err, `line 2: the amount "1.50" is not written with a decimal comma`)
}

func TestAnAmountIsReadRightOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		style := rapid.SampledFrom([][2]string{{".", ""}, {".", ","}, {".", "'"}, {",", ""}, {",", "."}, {",", " "}}).Draw(t, "style")
		want := rapid.SliceOfN(rapid.StringMatching(`(0|[1-9][0-9]{0,8})(\.[0-9]{1,4})?`), 1, 3).Draw(t, "amounts")
		var typed []string
		for _, amount := range want {
			whole, fraction, marked := strings.Cut(amount, ".")
			for i := len(whole) - 3; i > 0; i -= 3 {
				whole = whole[:i] + style[1] + whole[i:]
			}
			if marked {
				whole += style[0] + fraction
			}
			typed = append(typed, whole)
		}

		rows, err := readRows(amountsFile(typed...), Format{})
		if err != nil {
			require.ErrorContains(t, err, "is ambiguous")
			rows, err = readRows(amountsFile(typed...), Format{DecimalMark: map[string]DecimalMark{".": Point, ",": Comma}[style[0]]})
			require.NoError(t, err)
		}
		for i, amount := range want {
			require.Equal(t, amount, rows[i].Amount)
		}
	})
}

func FuzzSheet(f *testing.F) {
	f.Add("from,to,asset,amount,key\n,a,USD,\"1,500.50\",k\n")
	f.Add("\ufeffTitle\r\nAmount;To;From;Asset\r\n1.500,5;a;b;EUR\r\n;;;\r\n")
	f.Add("\xff\xfet\x00o\x00")
	plain := regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	f.Fuzz(func(t *testing.T, file string) {
		rows, _ := readRows(file, Format{})
		line := 1
		for _, row := range rows {
			require.Regexp(t, plain, row.Amount)
			require.Greater(t, row.Line, line)
			require.NotEmpty(t, row.From+row.To)
			require.NoError(t, checkText(row.Line, fmt.Sprint(row)))
			line = row.Line
		}
	})
}
