"""A day's forecast from Open-Meteo, which needs no key for non-commercial use."""

import re
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from ods_agent import Context, ErrorKind, OdsError, Skill

DAILY = {"low_c": "temperature_2m_min", "high_c": "temperature_2m_max", "precipitation_mm": "precipitation_sum"}


class WeatherInput(BaseModel):
    city: str = Field(min_length=2, description="The city's name alone, such as Oslo")
    day: Literal["today", "tomorrow"] | date = Field("today", description="today, tomorrow or YYYY-MM-DD")


class Weather(Skill):
    name = "weather"
    description = "Weather forecast for a city: temperature and rain today, tomorrow or on a date. 天气预报、气温。"
    input_model = WeatherInput
    permissions = ("network",)
    default_settings = {
        "geocoding_url": "https://geocoding-api.open-meteo.com/v1/search",
        "forecast_url": "https://api.open-meteo.com/v1/forecast",
    }

    def run(self, args: WeatherInput, context: Context) -> dict[str, Any]:
        search = {"name": args.city, "count": 1, "language": "zh" if re.search("[一-鿿]", args.city) else "en"}
        places = context.http.get_json(context.own_settings["geocoding_url"], search).get("results")
        if not places:
            raise OdsError(ErrorKind.NOT_FOUND, f"Open-Meteo knows no place named {args.city}. Check the spelling.")
        place = places[0]
        where = {"latitude": place["latitude"], "longitude": place["longitude"], "timezone": "auto"}
        wanted = {"daily": ",".join(DAILY.values()), "forecast_days": 16}
        daily = context.http.get_json(context.own_settings["forecast_url"], where | wanted)["daily"]
        days = daily["time"]  # with timezone=auto, these start at the place's own today
        day = {"today": days[0], "tomorrow": days[1]}.get(str(args.day), str(args.day))
        values = {name: daily[key][days.index(day)] for name, key in DAILY.items()} if day in days else {}
        if not values or None in values.values():
            raise OdsError(ErrorKind.NOT_FOUND, f"There is no forecast for {day}. Try {days[0]} or soon after.")
        return {"place": ", ".join(filter(None, [place["name"], place.get("country")])), "date": day, **values}

    def describe(self, data: dict[str, Any]) -> str:
        return "{place}, {date}: {low_c} to {high_c} °C, with {precipitation_mm} mm of rain or snow.".format(**data)
