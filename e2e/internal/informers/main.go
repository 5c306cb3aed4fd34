// Command informers is the baseline for the collector's memory: a plain client-go informer for each
// kind that the collector reads, typed and over protobuf where the kind is built in. It prints
// "synced" once all of them are, and runs until it is stopped.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcall/rollcall/collector/kinds"
)

func main() {
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(kubeconfig string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme,
		networkingv1.AddToScheme, autoscalingv2.AddToScheme, policyv1.AddToScheme, rbacv1.AddToScheme,
		admissionv1.AddToScheme, discoveryv1.AddToScheme, nodev1.AddToScheme, schedulingv1.AddToScheme, storagev1.AddToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		return err
	}
	var synced []cache.InformerSynced
	for _, kind := range kinds.All {
		if kind.Unwatched {
			continue
		}
		var informer cache.SharedInformer
		if !scheme.Recognizes(schema.GroupVersionKind{Group: kind.Group, Version: kind.Versions[0], Kind: kind.Kind}) {
			informer, err = customInformer(ctx, config, kind)
		} else {
			informer, err = typedInformer(*config, scheme, kind)
		}
		if errors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return err
		}
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSynced)
	}
	if cache.WaitForCacheSync(ctx.Done(), synced...) {
		fmt.Println("synced")
	}
	<-ctx.Done()
	return nil
}

func typedInformer(config rest.Config, scheme *runtime.Scheme, kind *kinds.Kind) (cache.SharedInformer, error) {
	config.GroupVersion = &schema.GroupVersion{Group: kind.Group, Version: kind.Versions[0]}
	config.APIPath = "/apis"
	if kind.Group == "" {
		config.APIPath = "/api"
	}
	config.ContentType = runtime.ContentTypeProtobuf
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(&config)
	if err != nil {
		return nil, err
	}
	example, err := scheme.New(config.GroupVersion.WithKind(kind.Kind))
	if err != nil {
		return nil, err
	}
	return cache.NewSharedInformer(cache.NewListWatchFromClient(client, kind.Resource, "", fields.Everything()), example, 0), nil
}

func customInformer(ctx context.Context, config *rest.Config, kind *kinds.Kind) (cache.SharedInformer, error) {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	resource := client.Resource(schema.GroupVersionResource{Group: kind.Group, Version: kind.Versions[0], Resource: kind.Resource})
	if _, err := resource.List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return nil, err
	}
	return cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		},
		WatchFuncWithContext: resource.Watch,
	}, &unstructured.Unstructured{}, 0), nil
}
