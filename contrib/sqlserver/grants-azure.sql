-- The least that keytop needs on Azure SQL Database. Create the login in master, then run this as
-- an administrator in the database to watch; running it again changes nothing:
--
--     CREATE LOGIN keytop WITH PASSWORD = '...';
--     sqlcmd -S NAME.database.windows.net -U admin -d shop -b -i grants-azure.sql
--
-- In the Basic, S0 and S1 tiers and in elastic pools, also run this in master:
--
--     ALTER SERVER ROLE ##MS_ServerStateReader## ADD MEMBER keytop;
IF DATABASE_PRINCIPAL_ID(N'keytop') IS NULL
	CREATE USER keytop FOR LOGIN keytop;

GRANT VIEW DATABASE STATE, VIEW DEFINITION TO keytop;
