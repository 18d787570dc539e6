"""One cost cap for jobs that run side by side: each holds a share while it runs, and gives back what it left."""

from ods_agent.batch.jobs import Job

_HEADROOM = 4  # a run must have room for a long reply before it calls the model, though most replies are short


class Cap:
    def __init__(self, limit: float, spent: float, held: float, dearest: float | None) -> None:
        self._free = limit - spent - held
        self._dearest = dearest
        self._enough = _HEADROOM * (dearest or 0)
        self._all_in: str | None = None  # the last job that was given all there was

    def reserve(self, job: Job, running: int, slots: int) -> float | None:
        """The job's share, or None if there is too little, at least until others give theirs back.

        Until a question's cost is known, and again near the end, one job runs alone with all that is left.
        """
        if job.share is not None:  # held since an earlier process, though the cap may be lower now
            share = max(0.0, job.share + min(0.0, self._free))
            self._free += job.share
        elif self._dearest is not None and self._free >= self._enough:
            share = max(self._enough, self._free / slots)
        elif running or (self._dearest and self._free < self._dearest):
            return None
        else:
            share = max(0.0, self._free)
        if job.share is None and not running and share >= self._free:
            self._all_in = job.id
        self._free -= share
        return share

    def settle(self, job: Job, cost: float, *, finished: bool) -> None:
        self._free += (job.share or 0) - cost
        if finished:
            self._dearest = max(self._dearest or 0, cost)
            self._enough = max(self._enough, _HEADROOM * cost)

    def can_offer_more(self, job: Job) -> bool:
        """After a share proved too small: whether a larger one is to be had. Later shares will be larger."""
        self._enough = max(self._enough, _HEADROOM * (job.share or 0), 1e-6)
        return job.id != self._all_in
