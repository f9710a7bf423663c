-- What every load shares. It fails if the schema exists, so two runs never meet in one database.
IF DB_NAME() IN (N'master', N'model', N'msdb', N'tempdb')
	THROW 50000, N'Name a scratch database with -d.', 1;
GO
CREATE SCHEMA keytop_load;
GO
-- The loop is in a procedure because a batch would tell the client of each statement's end.
CREATE PROCEDURE keytop_load.run @seconds int AS
BEGIN
	SET NOCOUNT ON;
	SET XACT_ABORT ON;

	DECLARE @end datetime2 = DATEADD(second, @seconds, SYSUTCDATETIME());

	WHILE SYSUTCDATETIME() < @end
		EXEC keytop_load.step;
END;
