"""What each reply cost, and would have cost with no discount for cached tokens."""

from ch_ray.errors import UsageError
from ch_ray.journal.events import Replied, Role
from ch_ray.models.catalog import model_tariff
from ch_ray.models.prices import Tariff
from ch_ray.models.settings import ModelSettings
from ch_ray.report.measures.digest import Bill
from ch_ray.runner.settings import RunSettings


class Billing:
    def __init__(self) -> None:
        self.bills: dict[Role, Bill] = {}
        self._tariffs: dict[ModelSettings, Tariff] = {}

    def add(self, event: Replied, settings: RunSettings) -> None:
        reply, usage = event.reply, event.reply.usage
        undiscounted = quarter = None if reply.usd else 0.0
        if reply.usd:
            tariff = self._tariff(settings.roles.get(event.role, settings.model))
            if full := tariff.usd(usage.model_copy(update={"cached": 0})):
                undiscounted, quarter = full, full - 0.75 * usage.cached * tariff.input.at(usage.input) / 1e6
        bill = Bill(calls=1, usage=usage, usd=reply.usd, undiscounted=undiscounted, quarter=quarter)
        self.bills[event.role] = self.bills.get(event.role, Bill()) + bill

    def _tariff(self, model: ModelSettings) -> Tariff:
        if model not in self._tariffs:
            try:
                self._tariffs[model] = model_tariff(model, need_key=False)
            except UsageError:
                self._tariffs[model] = Tariff()
        return self._tariffs[model]
