package object

// LoadBalancer is where a Service or Ingress is reached from outside.
type LoadBalancer struct {
	Ingress []struct{ Hostname, IP string }
}

// Service is a Service.
type Service struct {
	Meta `json:"metadata"`
	Spec struct {
		Type                    Word
		ExternalName, ClusterIP string
		ExternalIPs             []string
		Selector                map[string]string
		Ports                   []ServicePort
		// PublishNotReadyAddresses makes an endpoint of a pod that is not ready.
		PublishNotReadyAddresses bool
	}
	Status *struct{ LoadBalancer LoadBalancer }
}

// ServicePort is one port of a Service. TargetPort is a number, a name, or empty for the same as Port.
type ServicePort struct{ Name, Port, TargetPort, Protocol string }

// Selects reports whether the Service finds its endpoints by a selector.
func (s *Service) Selects() bool { return len(s.Spec.Selector) > 0 && s.Spec.Type != "ExternalName" }

// Headless reports whether the Service has no address of its own.
func (s *Service) Headless() bool { return s.Spec.ClusterIP == "None" }

// Offers reports whether the Service has, or may have, a port of that name or number.
func (s *Service) Offers(port string) bool {
	for _, offered := range s.Spec.Ports {
		if offered.Name == port || offered.Port == port {
			return true
		}
	}
	return port == "" || len(s.Spec.Ports) == 0 || s.Spec.Type == "ExternalName" || s.Malformed != ""
}
