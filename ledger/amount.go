package ledger

import (
	"cmp"
	"errors"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// MaxDigits bounds every stored amount. It is what MongoDB's Decimal128 adds exactly.
const MaxDigits = 34

// MaxAmount is the largest amount or balance: 34 nines.
var MaxAmount = Amount{hi: 0x1ed09bead87c0, lo: 0x378d8e63ffffffff}

// Amount is a whole number of an asset's smallest unit. It has 128 bits, so
// thousands of the largest amounts can be added before [Amount.Fits] is asked.
type Amount struct {
	hi int64
	lo uint64
}

// Units returns an amount of n smallest units.
func Units(n int64) Amount { return Amount{hi: n >> 63, lo: uint64(n)} }

// AmountFromBits is the inverse of [Amount.Bits].
func AmountFromBits(hi int64, lo uint64) Amount { return Amount{hi, lo} }

// Bits returns the halves of a in two's complement.
func (a Amount) Bits() (hi int64, lo uint64) { return a.hi, a.lo }

// Add returns a + b.
func (a Amount) Add(b Amount) Amount {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return Amount{a.hi + b.hi + int64(carry), lo}
}

// Sub returns a - b.
func (a Amount) Sub(b Amount) Amount {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return Amount{a.hi - b.hi - int64(borrow), lo}
}

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{}.Sub(a) }

// Abs returns a without its sign.
func (a Amount) Abs() Amount { return a.Max(a.Neg()) }

// Less reports whether a < b.
func (a Amount) Less(b Amount) bool {
	return cmp.Or(cmp.Compare(a.hi, b.hi), cmp.Compare(a.lo, b.lo)) < 0
}

// Min returns the smaller of a and b.
func (a Amount) Min(b Amount) Amount {
	if b.Less(a) {
		return b
	}
	return a
}

// Max returns the larger of a and b.
func (a Amount) Max(b Amount) Amount {
	if a.Less(b) {
		return b
	}
	return a
}

// IsZero reports whether a is zero.
func (a Amount) IsZero() bool { return a == Amount{} }

// IsNegative reports whether a is below zero.
func (a Amount) IsNegative() bool { return a.hi < 0 }

// Fits reports whether a has at most [MaxDigits] digits.
func (a Amount) Fits() bool { return !MaxAmount.Less(a.Abs()) }

// Big returns a for sums that have no bound, such as an asset's total.
func (a Amount) Big() *big.Int {
	n := big.NewInt(a.hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.lo))
}

// String returns a in smallest units.
func (a Amount) String() string {
	if small := int64(a.lo); Units(small) == a {
		return strconv.FormatInt(small, 10)
	}
	return a.Big().String()
}

// Format returns a in the major unit, with exactly scale decimals.
func (a Amount) Format(scale int) string { return FormatUnits(a.String(), scale) }

// FormatUnits puts the decimal point into a whole number of smallest units.
func FormatUnits(units string, scale int) string {
	if scale == 0 {
		return units
	}
	digits := strings.TrimPrefix(units, "-")
	sign := units[:len(units)-len(digits)]
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	return sign + digits[:point] + "." + digits[point:]
}

// MarshalText stores a as text, because JSON numbers lose digits.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what [Amount.MarshalText] wrote.
func (a *Amount) UnmarshalText(text []byte) error {
	digits, negative := strings.CutPrefix(string(text), "-")
	if !isDigits(digits) || len(digits) > MaxDigits {
		return errors.New("not a stored amount: " + strconv.Quote(string(text)))
	}
	if *a = amountOf(digits); negative {
		*a = a.Neg()
	}
	return nil
}

func amountOf(digits string) (a Amount) {
	for i := range len(digits) {
		carry, lo := bits.Mul64(a.lo, 10)
		a = Amount{a.hi*10 + int64(carry), lo}.Add(Units(int64(digits[i] - '0')))
	}
	return a
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
