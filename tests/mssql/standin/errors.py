"""Errors as SQL Server reports them."""

# The number for T-SQL that a real server would accept but keytop must not send.
FORBIDDEN = 50000

# Faults in the statement itself, as opposed to the server's state.
STATEMENT_FAULTS = {102, 137, 145, 164, 174, 195, 207, 208, 209, 413, 1033, 4104, 4145, 8115,
                    8117, 8120, 8144, 8178, 40508, 40515, FORBIDDEN}


class SqlError(Exception):
    """`then` is a second message that the server sends after this one."""

    def __init__(self, number, text, severity=16, then=None):
        super().__init__(f"{number}: {text}")
        self.number = number
        self.text = text
        self.severity = severity
        self.then = then


def forbidden(reason):
    return SqlError(FORBIDDEN, f"The stand-in refuses this statement: {reason}")
