from api_contract import ApiContract
from traffic_contract import TrafficContract


class TestApi(ApiContract):
    pass


class TestTraffic(TrafficContract):
    pass
