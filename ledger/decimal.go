package ledger

import (
	"errors"
	"fmt"
	"strings"
)

// Decimal is an amount as a caller wrote it, in the major unit, before its asset's scale is known.
type Decimal string

var errTooManyDigits = fmt.Errorf("must have at most %d digits, the asset's decimals included", MaxDigits)

// split returns the digits on each side of the point, without leading zeros.
func (d Decimal) split() (whole, fraction string, err error) {
	whole, fraction, hasPoint := strings.Cut(string(d), ".")
	switch {
	case strings.HasPrefix(whole, "-"):
		return "", "", errors.New("must not be negative")
	case !isDigits(whole) || hasPoint && !isDigits(fraction):
		return "", "", errors.New(`must be digits with an optional decimal point, such as "25000.50": no sign, exponent, spaces or grouping`)
	}
	if whole = strings.TrimLeft(whole, "0"); len(whole)+len(fraction) > MaxDigits {
		return "", "", errTooManyDigits
	}
	return whole, fraction, nil
}

// CheckPositive says why d is no amount to pay in any asset, if it is not.
func (d Decimal) CheckPositive() error {
	whole, fraction, err := d.split()
	if err == nil && whole == "" && strings.Trim(fraction, "0") == "" {
		return errors.New("must be more than zero")
	}
	return err
}

// At returns d in the smallest unit of an asset with that scale. It never rounds.
func (d Decimal) At(scale int) (Amount, error) {
	whole, fraction, err := d.split()
	switch {
	case err != nil:
		return Amount{}, err
	case len(fraction) > scale:
		return Amount{}, fmt.Errorf("has %d decimals, but the asset has %d", len(fraction), scale)
	case len(whole)+scale > MaxDigits:
		return Amount{}, errTooManyDigits
	}
	return amountOf(whole + fraction + strings.Repeat("0", scale-len(fraction))), nil
}

// canonical is the same for all spellings of one number.
func (d Decimal) canonical() string {
	whole, fraction, _ := d.split()
	return whole + "." + strings.TrimRight(fraction, "0")
}
