from api_contract import ApiContract, check_namespaces_keep_functions_apart
from traffic_contract import TrafficContract


class TestApi(ApiContract):
    def test_namespaces_keep_functions_apart(self, gateway):
        check_namespaces_keep_functions_apart(gateway)


class TestTraffic(TrafficContract):
    pass
