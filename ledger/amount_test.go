package ledger

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDecimalsAreReadExactlyOrRefused(t *testing.T) {
	nines := strings.Repeat("9", MaxDigits)
	for _, row := range []struct {
		text           string
		scale          int
		shown, problem string
	}{
		{"25000.5", 2, "25000.50", ""},
		{"007", 0, "7", ""},
		{"0.000000000000000001", 18, "0.000000000000000001", ""},
		{nines, 0, MaxAmount.String(), ""},
		{nines[2:] + ".99", 2, nines[2:] + ".99", ""},
		{nines + "9", 0, "", "34 digits"},
		{nines[1:], 2, "", "34 digits"},
		{"25.000", 2, "", "has 3 decimals"},
		{"1.0", 0, "", "has 1 decimals"},
		{"-1", 2, "", "negative"},
		{"", 2, "", "digits"}, {"1e3", 2, "", "digits"}, {"NaN", 2, "", "digits"}, {"1,000", 2, "", "digits"},
		{".5", 2, "", "digits"}, {"5.", 2, "", "digits"}, {"+5", 2, "", "digits"}, {" 5", 2, "", "digits"}, {"٥", 2, "", "digits"},
	} {
		if amount, err := Decimal(row.text).At(row.scale); row.problem != "" {
			require.ErrorContains(t, err, row.problem, row.text)
		} else {
			require.NoError(t, err, row.text)
			require.Equal(t, row.shown, amount.Format(row.scale))
		}
	}
	require.Equal(t, nines, MaxAmount.String())
	require.Equal(t, "-0.05", Units(-5).Format(2))
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func() (amount Amount, exact *big.Int) {
			text := rapid.StringMatching(`-?[1-9][0-9]{0,33}|0`).Draw(t, "units")
			require.NoError(t, amount.UnmarshalText([]byte(text)))
			exact, _ = new(big.Int).SetString(text, 10)
			return amount, exact
		}
		a, x := draw()
		b, y := draw()
		sum := new(big.Int).Add(x, y)
		require.Equal(t, sum.String(), a.Add(b).String())
		require.Equal(t, new(big.Int).Sub(x, y).String(), a.Sub(b).String())
		require.Equal(t, x.Cmp(y) < 0, a.Less(b))
		require.Equal(t, len(sum.Abs(sum).String()) <= MaxDigits, a.Add(b).Fits())
	})
}

func FuzzDecimal(f *testing.F) {
	f.Add("25000.50", uint8(2))
	f.Add("0009999999999999999.999999999999999999", uint8(18))
	plain := regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	f.Fuzz(func(t *testing.T, text string, places uint8) {
		scale := int(places) % (MaxScale + 1)
		amount, err := Decimal(text).At(scale)
		if err != nil {
			return
		}
		require.Regexp(t, plain, text)
		require.True(t, amount.Fits())
		written, _ := new(big.Rat).SetString(text)
		shown, _ := new(big.Rat).SetString(amount.Format(scale))
		require.Zero(t, written.Cmp(shown))
		require.Equal(t, Decimal(text).canonical(), Decimal(amount.Format(scale)).canonical())
		require.Equal(t, amount.IsZero(), Decimal(text).CheckPositive() != nil)
	})
}
