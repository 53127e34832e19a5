package postgres

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// Account returns the role and server that dsn leads to, with the PG* variables
// applied, and the password that they would be sent. Both are empty if dsn is malformed.
func Account(dsn string) (account, password string) {
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		return "", ""
	}
	account = fmt.Sprintf("%s at %s:%d", config.User, config.Host, config.Port)
	for _, fallback := range config.Fallbacks {
		if fallback.Host != config.Host || fallback.Port != config.Port {
			account += fmt.Sprintf(",%s:%d", fallback.Host, fallback.Port)
		}
	}
	return account, config.Password
}
