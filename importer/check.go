package importer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dompet/ledger"
	"dompet/wallet"
)

const maxErrorsListed = 20

// Plan is a sheet whose every row is fit to be posted.
type Plan struct {
	Rows int

	sheet  *Sheet
	assets map[string]*Total
	digest ledger.Digest // of the rows, unless they have keys
}

// Total is what a file moves of one asset, in smallest units.
type Total struct {
	ledger.Denomination
	Rows                             int
	Deposits, Withdrawals, Transfers big.Int
}

// Check reads the whole sheet, given the assets that the store defines. Its error lists the malformed rows.
func Check(sheet *Sheet, defined []*ledger.Asset) (*Plan, error) {
	p := &Plan{sheet: sheet, assets: map[string]*Total{}}
	for _, asset := range defined {
		p.assets[asset.ID] = &Total{Denomination: asset.Denomination()}
	}
	var (
		listed    []error
		malformed int
		keys      = keyLines{}
		digest    = sha256.New()
	)
	for row, err := range sheet.Rows() {
		if err == nil && sheet.Keyed() {
			err = keys.add(row)
		}
		if err == nil {
			err = p.add(row, digest)
		}
		if err != nil {
			if malformed++; malformed <= maxErrorsListed {
				listed = append(listed, err)
			}
		}
	}
	switch {
	case malformed > maxErrorsListed:
		return nil, errors.Join(append(listed, fmt.Errorf("and %d more rows", malformed-maxErrorsListed))...)
	case malformed > 0:
		return nil, errors.Join(listed...)
	case p.Rows == 0:
		return nil, errors.New("the file has a header but no rows")
	case !sheet.Keyed():
		p.digest = ledger.Digest(hex.EncodeToString(digest.Sum(nil)))
	}
	return p, nil
}

// Totals returns the assets that the file moves, by code.
func (p *Plan) Totals() []*Total {
	totals := slices.DeleteFunc(slices.Collect(maps.Values(p.assets)), func(t *Total) bool { return t.Rows == 0 })
	slices.SortFunc(totals, func(a, b *Total) int { return cmp.Compare(a.Asset, b.Asset) })
	return totals
}

func (p *Plan) add(row Row, digest io.Writer) error {
	p.Rows++
	code := strings.ToUpper(row.Asset)
	if asset, builtIn := ledger.BuiltInAsset(code); builtIn && p.assets[code] == nil {
		p.assets[code] = &Total{Denomination: asset.Denomination()}
	}
	total := p.assets[code]
	if total == nil {
		return lineErrorf(row.Line, "%.40q is neither an ISO 4217 currency nor a defined asset", row.Asset)
	}
	request := p.request(row, p.Rows)
	move := &request.Moves[0]
	invalid := cmp.Or(move.Resolve(), request.Check(), ledger.Invalid("key", ledger.CheckKey(request.Key)))
	amount, badAmount := move.AmountAt(total.Scale, ledger.Amount{})
	if err := cmp.Or(invalid, badAmount); err != nil {
		return &LineError{row.Line, err}
	}
	if total.isSummedBy(row, amount) {
		return lineErrorf(row.Line, "this row is the total of those above it, not a movement: delete it")
	}
	total.add(move.Kind, amount)
	_, err := io.WriteString(digest, string(ledger.Fingerprint("row", request.Moves, request.Note)))
	return err
}

// request returns the posting of a row whose asset is known. Number counts rows from 1, whatever lies between them.
func (p *Plan) request(row Row, number int) wallet.PostRequest {
	amount := trimZeros(row.Amount, p.assets[strings.ToUpper(row.Asset)].Scale)
	return wallet.PostRequest{
		Key:   cmp.Or(row.Key, strconv.Itoa(number)),
		Moves: []ledger.Move{ledger.Movement(ledger.OwnerRef(row.From), ledger.OwnerRef(row.To), row.Asset, ledger.Decimal(amount))},
		Note:  ledger.Note{Memo: row.Memo, Reference: row.Reference},
	}
}

// trimZeros drops the zeros beyond an asset's scale that a cell's format adds, as in 1500.00 yen.
// Exactly three stay, and are refused: 25.000 may be a typist's twenty-five thousand.
func trimZeros(amount string, scale int) string {
	whole, fraction, _ := strings.Cut(amount, ".")
	if len(fraction) <= scale || len(fraction) == 3 || strings.Trim(fraction[scale:], "0") != "" {
		return amount
	}
	return strings.TrimSuffix(whole+"."+fraction[:scale], ".")
}

func (t *Total) add(kind ledger.LegKind, amount ledger.Amount) {
	var sum *big.Int
	switch kind {
	case ledger.LegDeposit:
		sum = &t.Deposits
	case ledger.LegWithdrawal:
		sum = &t.Withdrawals
	default:
		sum = &t.Transfers
	}
	t.Rows++
	sum.Add(sum, amount.Big())
}

var totalLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|jumlah):?$`)

// isSummedBy reports whether a row is a sheet's footer, which would otherwise pay an owner named Total.
func (t *Total) isSummedBy(row Row, amount ledger.Amount) bool {
	if !totalLabel.MatchString(row.From) && !totalLabel.MatchString(row.To) {
		return false
	}
	sum := new(big.Int).Add(&t.Deposits, &t.Withdrawals)
	return sum.Add(sum, &t.Transfers).Cmp(amount.Big()) == 0
}

// keyLines finds keys that a file uses twice. It keeps a short digest of each, not the key.
type keyLines map[[16]byte]int32

func (k keyLines) add(row Row) error {
	sum := sha256.Sum256([]byte(row.Key))
	digest := [16]byte(sum[:])
	if first, ok := k[digest]; ok {
		return lineErrorf(row.Line, "the key %.40q is already on line %d", row.Key, first)
	}
	k[digest] = int32(row.Line)
	return nil
}
