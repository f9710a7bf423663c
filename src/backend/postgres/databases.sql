SELECT oid, datname, pg_encoding_to_char(encoding), dattablespace,
	datallowconn AND has_database_privilege(oid, 'CONNECT'), datistemplate
FROM pg_database
ORDER BY oid;
