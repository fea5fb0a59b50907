package main

import (
	"errors"
	"fmt"
	"time"

	"dompet/auth"
)

type tokenCommand struct {
	Sub       string        `required:"" placeholder:"SUBJECT" help:"Who the token stands for: the owner of wallets, or the name of a service."`
	Role      string        `default:"owner" enum:"owner,read,write,admin" help:"One of ${enum}."`
	TTL       time.Duration `default:"1h" help:"How long the token lasts."`
	JWTSecret string        `required:"" placeholder:"SECRET" help:"The gateway's HS256 secret."`
}

func (c tokenCommand) Run() error {
	if c.TTL <= 0 {
		return errors.New("--ttl must be above zero")
	}
	role, _ := auth.ParseRole(c.Role)
	token, err := auth.Sign(c.JWTSecret, c.Sub, role, c.TTL)
	if err == nil {
		_, err = fmt.Println(token)
	}
	return err
}
