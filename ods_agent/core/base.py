"""What every record is built on."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # A command uses a few of these; building each on first use keeps start-up short.
    model_config = ConfigDict(defer_build=True)
